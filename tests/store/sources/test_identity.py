"""Tasks that share an id, and answers that say what they left out."""

import json
import shutil

import pytest

from slowtui.store import query
from tests.builders import fair, write_folder
from tests.driver import drive
from tests.other_councils import boxed, debate, save


def sums(right):
    """Ten debates, of which the first so many are right."""
    debates = {}
    for n in range(10):
        debates |= debate([boxed(n if n < right else -1)], asked=f"Sum {n}?", truth=f"#### {n}")
    return debates


@pytest.fixture
def twins(tmp_path):
    """One debate, word for word, in two files."""
    for name in ("small", "large"):
        save(tmp_path / f"results/{name}.json", debate())
    return tmp_path / "results"


def ids_by_label(cli, *sources):
    return {row["label"]: row["task_id"] for row in cli("ls", *sources, "--json").json}


def ratings(cli, *sources):
    rows = cli("ls", *sources, "--column", "rating", "--json").json
    return {row["label"]: row["rating"] for row in rows}


def with_the_id_of(original, other):
    for record in (other.task, other.plan, *other.proposals, *other.votes, *other.analyses):
        record["task_id"] = original.id
    other.id = original.id
    return other


@pytest.mark.parametrize("names", [("small", "large"), ("first/out", "second/out")])
def test_the_same_debate_in_two_files_counts_in_both(cli, tmp_path, names):
    files = [
        save(tmp_path / f"results/{n}.json", sums(r)) for n, r in zip(names, (6, 10), strict=True)
    ]
    for sources in ([tmp_path / "results"], files, [tmp_path / "results", files[0]]):
        groups = cli("stats", *sources, "--json").json
        assert sorted((group["correct"], group["scored"]) for group in groups) == [
            (6, 10),
            (10, 10),
        ]
        joined = "SELECT count(*) AS n FROM tasks JOIN proposals USING (task_id)"
        assert cli("sql", *sources, joined, "--json").json == [{"n": 20}]


def test_a_debate_keeps_its_id_while_it_has_no_twin(cli, twins):
    alone = {ids_by_label(cli, path)[path.stem] for path in twins.iterdir()}
    assert len(alone) == 1
    assert len({*alone, *ids_by_label(cli, twins).values()}) == 3


def test_each_twin_opens_by_the_id_that_is_listed(cli, twins):
    for label, task_id in ids_by_label(cli, twins).items():
        assert f"{label} · {task_id[:8]}" in cli("show", twins, task_id[:8]).out
    hits = cli("search", twins, "eggs", "--json").json
    assert {hit["task_id"] for hit in hits} == set(ids_by_label(cli, twins).values())


def test_the_id_that_twins_share_is_answered_with_their_own(cli, twins):
    shared = ids_by_label(cli, twins / "small.json")["small"]
    said = cli("show", twins, shared, code=1).err
    assert all(f"{own[:8]} ({label})" in said for label, own in ids_by_label(cli, twins).items())


def test_a_review_from_before_the_twin_stays_with_both_until_one_is_changed(cli, twins):
    shared = ids_by_label(cli, twins / "small.json")["small"]
    cli("review", twins / "small.json", shared, "--rating", 4)
    assert ratings(cli, twins) == {"small": 4, "large": 4}
    cli("review", twins, ids_by_label(cli, twins)["large"], "--rating", 2)
    assert ratings(cli, twins) == {"small": 4, "large": 2}


def test_a_twins_review_follows_its_file_however_that_is_opened(cli, twins, tmp_path):
    cli("review", twins, ids_by_label(cli, twins)["large"], "--rating", 2)
    moved = shutil.move(twins, tmp_path / "archive")
    assert ratings(cli, moved / "large.json") == {"large": 2}
    cli(
        "review",
        moved / "large.json",
        ids_by_label(cli, moved / "large.json")["large"],
        "--rating",
        5,
    )
    assert ratings(cli, moved) == {"small": None, "large": 5}


async def test_the_browser_lists_both_twins_and_rates_the_one_that_is_open(cli, twins):
    async with drive(twins, size=(120, 30)) as screen:
        assert "2 tasks" in screen.text
        await screen.press("/ label:small enter enter * 3")
    assert ratings(cli, twins) == {"small": 3, "large": None}


def test_different_tasks_with_one_id_both_count_and_are_noted(cli, source, tmp_path):
    shed = fair(name="Shed", label="first")
    barn = with_the_id_of(shed, fair(name="Barn", label="second"))
    sources = source(shed), write_folder(tmp_path / "other", barn)
    ids = ids_by_label(cli, *sources)
    assert len({shed.id, ids["first"], ids["second"]}) == 3
    [note] = [row for row in cli("check", *sources, "--json").json if "task_id" in row["message"]]
    assert "has the task_id of a different task" in note["message"]
    assert note["task_id"] == ids["second"]
    assert "Shed" in cli("show", sources[0], ids["first"]).out


def test_a_copy_of_a_task_counts_once_and_the_answer_says_so(cli, source, tmp_path):
    listed = cli("ls", source(fair()), write_folder(tmp_path / "copy", fair()), "--json")
    assert [row["task_id"] for row in listed.json] == [fair().id]
    assert "Left out 1 duplicate" in listed.err


@pytest.mark.parametrize(
    "words",
    [["ls"], ["stats"], ["usage"], ["sql", "SELECT count(*) FROM proposals"]]
    + [["compare", "--metric", "cost"]]
    + [[question] for question in ("rounds", "bias", "models", "stability")],
    ids=lambda words: words[0],
)
def test_every_answer_names_a_damaged_run(cli, folder, words):
    sound, damaged = fair(name="Shed"), fair(name="Barn")
    damaged.proposals[0]["round_number"] = "first"
    said = cli(words[0], folder(sound, damaged), *words[1:]).err
    assert f"1 damaged task ({damaged.id[:8]})" in said


def test_a_query_warns_of_damaged_steps_only_if_it_reads_steps(folder, recwarn):
    damaged = fair()
    runs = folder(damaged)
    proposals = json.loads((path := runs / damaged.id / "proposals.json").read_text())
    proposals[0]["proposal_content"]["steps"] = "none"
    path.write_text(json.dumps(proposals))
    query(runs, "SELECT count(*) FROM calls")
    assert not recwarn
    with pytest.warns(UserWarning, match="1 damaged task"):
        query(runs, "SELECT count(*) FROM steps")
