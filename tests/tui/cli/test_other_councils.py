"""The commands on runs in free text: llm-council, MALLM and multi-agent debate."""

import json

import pytest

from tests.builders import snapshot
from tests.other_councils import (
    SYNTHESIS,
    boxed,
    conversation,
    debate,
    question,
    reply,
    save,
    voted_discussion,
)


@pytest.fixture
def data(tmp_path):
    root = tmp_path / "data"
    save(root / "chat.json", conversation())
    save(root / "mallm/whales.json", [voted_discussion()])
    save(root / "gsm.json", debate() | debate([boxed(7)], asked="And in 3 more?"))
    return root


@pytest.fixture
def ids(cli, data):
    """The first task of each format."""
    return {row["format"]: row["task_id"] for row in reversed(cli("ls", data, "--json").json)}


@pytest.fixture
def report(cli, data, ids, tmp_path):
    def export(name):
        cli("export", data, ids[name], "-o", tmp_path / "report.md")
        return (tmp_path / "report.md").read_text()

    return export


def test_ls_gives_counts_first_place_and_correctness(cli, data):
    names = "format", "label", "proposal_count", "vote_count", "winner_model", "correct"
    rows = cli("ls", data, "--json").json
    assert [[row[name] for name in names] for row in rows] == [
        ["llm-council", "acme/ash, acme/beech, zenith/cherry", 3, 3, "zenith/cherry", None],
        ["debate", "gsm", 6, 0, None, True],
        ["debate", "gsm", 1, 0, None, False],
        ["mallm", "mallm/whales", 6, 6, "acme/ash", True],
    ]
    assert {(row["total_tokens"], row["cost_usd"]) for row in rows} == {(None, None)}


@pytest.mark.parametrize(
    ("wanted", "formats"),
    [
        ("correct:false", ["debate"]),
        ("format:mallm", ["mallm"]),
        ("model:cherry", ["llm-council"]),
        ("config.paradigm:memory", ["mallm"]),
        ("rounds>1", ["debate", "mallm"]),
    ],
)
def test_filters(cli, data, wanted, formats):
    assert [row["format"] for row in cli("ls", data, "--filter", wanted, "--json").json] == formats


def test_show_prints_the_result_and_gives_the_records_as_stored(cli, data, ids):
    assert SYNTHESIS in cli("show", data, ids["llm-council"][:8]).out
    assert "Votes in round 1\nSailor won 2–1" in cli("show", data, ids["mallm"]).out
    shown = cli("show", data, ids["debate"], "--json").json
    assert (shown["task"], shown["outcome"]["kind"]) == (debate(), "derived")


def test_stats_counts_the_right_answers(cli, data):
    [row] = [line for line in cli("stats", data).out.splitlines() if line.startswith("gsm")]
    assert "1/2" in row


def test_an_accuracy_comes_with_the_replies_that_hold_no_answer(cli, tmp_path):
    silent = debate(["I give up."], ["No idea."], asked="How many hens?")
    path = save(tmp_path / "gsm.json", debate() | silent)
    [row] = json.loads(cli("stats", path, "--json").out)
    assert (row["correct"], row["scored"], row["unanswered"]) == (1, 2, 2)
    assert "correct unanswered gsm 2 100% 1/2 2/8" in " ".join(cli("stats", path).out.split())
    assert ",correct,unanswered," in cli("stats", path, "--csv").out


def test_a_report_counts_the_replies_that_hold_no_answer(cli, tmp_path):
    path = save(tmp_path / "gsm.json", debate(["I give up."], ["18"]))
    [task] = json.loads(cli("ls", path, "--json").out)
    cli("export", path, task["task_id"], "-o", tmp_path / "report.md")
    report = (tmp_path / "report.md").read_text()
    assert "**no answer:** in 1 of 2 replies" in report
    assert "| agent 1 | none ✗ |" in report


def test_search_reaches_answers_reviews_and_raw_prompts(cli, data):
    assert "final answer" in cli("search", data, "will do").out
    assert "Sailor, round 1" in cli("search", data, "lungs").out
    assert "acme/beech · justification" in cli("search", data, "practical").out
    assert "agent 3, round 1 · raw prompt" in cli("search", data, "think again", "--raw").out


def test_check_passes_an_odd_ballot_and_fails_an_unknown_variant(cli, data):
    save(data / "chat.json", conversation(question(), reply(rankings=("AAB",))))
    assert "repeats Response A" in cli("check", data).out
    save(data / "chat.json", conversation(question(), reply(stage1="none")))
    assert "a variant of llm-council" in cli("check", data, code=1).out


def test_a_report_of_a_council_has_its_ranking_with_the_letters_explained(report):
    text = report("llm-council")
    assert "| **C** | zenith/cherry | mean rank 1.33 |" in text
    assert "#### acme/ash · ranked zenith/cherry" in text
    assert "Response C (zenith/cherry) is the most practical." in text
    assert SYNTHESIS in text


@pytest.mark.parametrize("name", ["llm-council", "mallm", "debate"])
def test_show_gives_each_proposal_the_id_that_diff_takes(cli, data, ids, name):
    proposals = cli("show", data, ids[name], "--json").json["proposals"]
    first, *_, last = (proposal["proposal_id"] for proposal in proposals)
    assert (
        cli("diff", data, first, last, "--json").json
        != cli("diff", data, first, first, "--json").json
    )


def test_a_report_of_a_discussion_has_every_vote(report):
    text = report("mallm")
    assert "## Votes in round 0\n\nTied 1–1–1" in text
    assert "- Biologist · acme/ash → Sailor" in text


def test_a_report_of_a_debate_names_no_winner(report):
    text = report("debate")
    assert "- **answer (derived):** **18**" in text
    assert "| agent 1 | 9 ✗ | →18 ✓ |" in text
    assert "winner" not in text.lower()


@pytest.mark.parametrize("name", ["llm-council", "mallm", "debate"])
def test_copy_and_bundles_refuse_with_the_reason(cli, data, ids, tmp_path, name):
    before = snapshot(data)
    assert "only reads" in cli("copy", data, tmp_path / "out", code=1).err
    assert "only reads" in cli("export", data, ids[name], "-o", tmp_path / "out", code=1).err
    assert not (tmp_path / "out").exists()
    assert snapshot(data) == before


def test_a_model_that_a_mapping_does_not_read_is_not_said_to_be_unrecorded(cli, tmp_path):
    log = tmp_path / "log.json"
    log.write_text('[{"said": {"ann": "Yes.", "bob": "No."}, "model": "o3"}]')
    (tmp_path / "log.mapping.toml").write_text('text = "said.{agent}"\n')
    [task] = cli("ls", log, "--json").json
    assert "models not mapped" in " ".join(cli("show", log, task["task_id"]).out.split())
