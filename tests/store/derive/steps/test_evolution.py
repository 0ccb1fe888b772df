"""Diffs, lineage and convergence, checked against cases worked out by hand."""

import pytest

from slowtui.store import RefusedError
from slowtui.store.derive.steps.diff import diff_steps
from slowtui.store.derive.steps.evolution import follow_ideas
from slowtui.store.derive.word_diff import diff_words
from tests.builders import Run, fair


def test_a_diff_tells_added_dropped_reworded_moved_and_rewired():
    run = Run().propose(
        1, 0, "Hire a band", "Pick a date", ("Book the hall", 2), "Bake cakes", "Sweep up"
    )
    run.propose(
        1, 1, "Pick a date", "Book the hall", "Sweep up after", "Print posters", "Hire a band"
    )
    diff = diff_steps(*(proposal.steps for proposal in run.read().proposals))
    assert [(c.change, c.before, c.after, c.ways) for c in diff.changes] == [
        ("same", 1, 0, ()),
        ("changed", 2, 1, ("rewired",)),
        ("dropped", 3, None, ()),
        ("changed", 4, 2, ("reworded",)),
        ("added", None, 3, ()),
        ("changed", 0, 4, ("moved",)),
    ]


@pytest.mark.parametrize(
    ("before", "after", "pieces"),
    [
        (
            "Book the old town hall",
            "Book the new school hall",
            ["Book the ", "old town", "new school", " hall"],
        ),
        ("预订大厅", "预订礼堂", ["预订", "大厅", "礼堂"]),
    ],
)
def test_rewording_is_shown_word_by_word(before, after, pieces):
    assert [text for _, text in diff_words(before, after)] == pieces


def test_an_idea_is_followed_from_its_origin_to_the_plan():
    date, hall, band = follow_ideas(fair().read()).plan
    assert [p.name for p in date.origins] == ["agent 1, round 0", "agent 2, round 0"]
    assert [(seen.proposal.name, seen.how) for seen in hall.appearances] == [
        ("agent 1, round 0", "first seen"),
        ("agent 1, round 1", "kept"),
        ("agent 2, round 1", "copied"),
        ("agent 1, round 2", "kept"),
        ("agent 2, round 2", "kept"),
    ]
    assert band.adoptions == []


def test_ideas_that_never_reached_the_plan():
    lost = follow_ideas(fair().read()).lost
    assert [idea.latest.title for idea in lost] == ["Print posters", "Bake cakes"]


def test_overlap_counts_word_for_word_copies_apart():
    run = fair()
    run.proposal(2, 2)["proposal_content"]["steps"][1]["title"] = "Book the village hall"
    rounds = follow_ideas(run.read()).rounds
    assert rounds[0].mean == pytest.approx((1 / 2.5, 1 / 2.5))
    assert rounds[1].mean == pytest.approx((2 / 3, 2 / 3))
    assert rounds[2].mean == pytest.approx((2 / 3, 1 / 3))
    assert [overlap.copied for overlap in rounds.values()] == [0, 1, 0]


def test_one_agent_has_no_overlap_rather_than_none_in_common():
    assert follow_ideas(Run().propose(1, 0, "A").read()).rounds[0].mean is None


def test_a_council_past_the_limit_is_not_followed():
    run = Run()
    for agent in range(501):
        run.propose(agent, 0)
    with pytest.raises(RefusedError, match="500 proposals"):
        follow_ideas(run.read())
