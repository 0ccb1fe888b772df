"""Who was talked out of a correct answer, and by whom."""

import numpy
import pytest

from slowtui.store.questions.influence import pooled_rate
from slowtui.store.questions.rounds import QUESTION
from tests.builders import fair
from tests.other_councils import boxed, debate, save


def council(tmp_path, *debates):
    """Each debate is its agents, and an agent is its answers by round. The truth is 18."""
    questions = {}
    for number, agents in enumerate(debates):
        replies = [[boxed(answer) for answer in answers] for answers in agents]
        questions |= debate(*replies, asked=f"How many eggs are in crate {number}?")
    save(tmp_path / "debates" / "eggs.json", questions)
    return tmp_path / "debates"


MISLED = [(18, 9), (9, 9), (9, 9)]
CORRECTED = [(18, 18), (18, 18), (9, 18)]
ONE_ROUND = [(18,), (18,)]


def test_the_fields_count_changes_and_are_unknown_without_a_second_round(cli, tmp_path):
    path = council(tmp_path, MISLED, CORRECTED, ONE_ROUND)
    query = "select first_correct, right_to_wrong, wrong_to_right from tasks order by statement"
    rows = cli("sql", path, query, "--json").json
    assert [list(row.values()) for row in rows] == [[0, 1, 0], [1, 0, 1], [1, None, None]]
    assert len(cli("ls", path, "--filter", "right_to_wrong>0", "--json").json) == 1


def situations(cli, path):
    rows = cli("rounds", path, "--view", "influence", "--json").json
    return {row["situation"]: (row["changes"], row["chances"]) for row in rows}


def test_a_chance_needs_peers_with_one_commonest_answer(cli, tmp_path):
    path = council(tmp_path, MISLED, CORRECTED, [(18, 18), (18, 18), (18, 7)])
    assert situations(cli, path) == {
        "outvoted": (2, 2),
        "outvoted_right": (1, 1),
        "outvoted_wrong": (1, 1),
        "backed": (1, 3),
    }
    said = " ".join(cli("rounds", path, "--view", "influence").out.split())
    assert "outvoted agents gave up a correct answer for their peers' 1 of 1 time;" in said


def test_the_peers_are_the_replies_that_the_raw_prompt_quotes(cli, tmp_path):
    """The second agent is shown the first's new answer, and not that of the round before."""
    first = ["Counting the boxes gives \\boxed{18}.", "On second thoughts it is \\boxed{7}."]
    second = ["Three times six makes \\boxed{18}.", "I go along with you: \\boxed{7}."]
    saved = debate(first, second)
    chats, _ = next(iter(saved.values()))
    chats[0][2]["content"] = f"Another agent said: {second[0]}"
    chats[1][2]["content"] = f"Another agent said: {first[1]}"
    save(tmp_path / "eggs.json", saved)
    found = situations(cli, tmp_path / "eggs.json")
    assert found == {"outvoted": (1, 1), "outvoted_right": (1, 1), "backed": (1, 1)}


def test_a_text_that_two_agents_wrote_is_quoted_from_both(cli, tmp_path):
    saved = debate(*([boxed(first), boxed(18)] for first in (18, 9, 12)))
    chats, _ = next(iter(saved.values()))
    chats[2][2]["content"] = f"One agent said: {boxed(18)}\n\nOne agent said: {boxed(18)}"
    save(tmp_path / "eggs.json", saved)
    assert situations(cli, tmp_path / "eggs.json")["outvoted_wrong"] == (1, 1)


def test_peers_that_held_the_same_answer_share_the_follower(cli, tmp_path):
    rows = cli("rounds", council(tmp_path, MISLED), "--view", "follows", "--json").json
    assert {(r["follower"], r["leader"]): (r["followed"], r["misled"]) for r in rows} == {
        ("agent 1", "agent 2"): (0.5, 0.5),
        ("agent 1", "agent 3"): (0.5, 0.5),
        ("agent 2", "agent 1"): (0, 0),
        ("agent 3", "agent 1"): (0, 0),
    }


def test_plans_are_sent_to_the_view_of_copying(cli, folder):
    assert "Plans have no short answer" in cli("rounds", folder(fair()), "--view", "influence").out


@pytest.mark.parametrize("prompts", [8, 40])
@pytest.mark.parametrize("shape", [(0.1, 0.1), (0.1, 0.9), (2, 2), (50, 450)])
def test_the_interval_covers_the_rate_though_agents_move_together(prompts, shape):
    random = numpy.random.default_rng(1)
    chances = random.integers(1, 15, (1000, prompts))
    changes = random.binomial(chances, random.beta(*shape, chances.shape))
    samples = zip(changes.tolist(), chances.tolist(), strict=True)
    found = [pooled_rate(list(zip(*sample, strict=True))) for sample in samples]
    assert sum(each.low <= shape[0] / sum(shape) <= each.high for each in found) >= 940


@pytest.mark.parametrize(
    ("title", "keys"), [("Each round", "j tab enter"), ("When agents change", "j enter")]
)
async def test_enter_on_a_count_opens_its_tasks_at_the_turn(browse, tmp_path, title, keys):
    path = council(tmp_path, [(9, 9), (9, 9), (18, 9)], CORRECTED, [(9, 9), (18, 9), (9, 9)])
    async with browse(path, keys="E 2") as tui:
        for _ in QUESTION.views:
            if title not in tui.words:
                await tui.press("v")
        await tui.press(keys)
        assert "2 tasks" in tui.words
        assert "crate 1" not in tui.words
        await tui.press("enter")
        opened = tui.words
        await tui.press("J")
        both = opened + tui.words
        assert "agent 3, round 1" in both
        assert "agent 2, round 1" in both


async def test_raw_prompts_are_read_only_when_a_view_that_needs_them_is_shown(browse, tmp_path):
    async with browse(council(tmp_path, MISLED), keys="E 2", size=(160, 70)) as tui:
        assert "Each round" in tui.words
        assert "When agents change" not in tui.words
        await tui.press(" ".join("v" for _ in QUESTION.views))
        assert "When agents change" in tui.words
