"""Reviewing from the command line, and asking about the reviews afterwards."""

import pwd
import shutil

import pytest

from slowtui.store import StoreError, query
from tests.builders import fair, snapshot

GOOD, POOR, UNSEEN = fair("Good", "x", 2), fair("Poor", "y", 1), fair("Unseen", "y")


@pytest.fixture
def reviewed(cli, folder):
    runs = folder(GOOD, POOR, UNSEEN)
    cli("review", runs, GOOD.id[:6], "--rating", 5, "--tag", "clear", "--tag", "Long")
    cli("review", runs, POOR.id[:6], "--rating", 2, "--tag", "long", "--note", "No rollback.")
    return runs


@pytest.fixture
def own_file(tmp_path):
    return tmp_path / "home" / "slowtui" / "reviews.json"


def prompts(result):
    return [row["prompt_name"] for row in result.json]


def test_a_review_is_saved_changed_and_printed(cli, source):
    runs = source(GOOD)
    cli("review", runs, GOOD.id[:6], "--rating", 4, "--tag", "a,b", "--note", "Fine.")
    changed = cli("review", runs, GOOD.id, "--untag", "a", "--json").json
    assert changed.pop("updated_at")
    assert changed == {"task_id": GOOD.id, "rating": 4, "tags": ["b"], "note": "Fine."}
    assert "4/5" in cli("review", runs, GOOD.id).out
    assert cli("review", runs, GOOD.id, "--unrate", "--json").json["rating"] is None


@pytest.mark.parametrize(
    "words", [["--rating", 0], ["--rating", 6], ["--tag", " "], ["--rating", 1, "--unrate"]]
)
def test_a_mistake_saves_nothing(cli, folder, own_file, words):
    cli("review", folder(GOOD), GOOD.id, *words, code=2)
    assert not own_file.exists()


def test_reading_writes_no_file(cli, folder, own_file):
    runs = folder(GOOD)
    assert cli("review", runs, GOOD.id, "--json").json["rating"] is None
    assert cli("ls", runs, "--filter", "rating>1", "--json").json == []
    assert cli("sql", runs, "SELECT * FROM reviews", "--json").json == []
    assert not list(own_file.parent.glob("*reviews*"))


def test_reviews_are_not_in_the_source_and_follow_it_when_it_moves(cli, folder, tmp_path):
    runs = folder(GOOD, POOR)
    before = snapshot(runs)
    cli("review", runs, GOOD.id, "--rating", 5)
    assert (
        "in a source"
        in cli("review", runs, GOOD.id, "--rating", 1, "--reviews", runs / "r.json", code=1).err
    )
    assert snapshot(runs) == before
    moved = shutil.move(runs, tmp_path / "elsewhere")
    assert prompts(cli("ls", moved, "--filter", "rating=5", "--json")) == ["Good"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("rating>=4", ["Good"]),
        ("rating:2/5", ["Poor"]),
        ("-has:rating", ["Unseen"]),
        ("tag:long", ["Good", "Poor"]),
        ("tag:long -tag:clear", ["Poor"]),
        ("tag.clear=0", ["Poor"]),
        ("note:rollback", ["Poor"]),
    ],
)
def test_reviews_filter(cli, reviewed, text, names):
    assert prompts(cli("ls", reviewed, "--filter", text, "--json")) == names


def test_reviews_sort_group_and_are_columns(cli, reviewed):
    rows = cli("ls", reviewed, "--sort", "rating", "--column", "tag.clear", "--json").json
    assert [(row["rating"], row["tag.clear"]) for row in rows] == [(2, 0), (5, 1), (None, None)]
    assert "5/5     clear, Long" in cli("ls", reviewed).out
    groups = cli("stats", reviewed, "--by", "tag", "--json").json
    assert [(g["group"].lower(), g["tasks"], g["mean_rating"]) for g in groups] == [
        ("long", 2, 3.5),
        ("clear", 1, 5),
        ("no tag", 1, None),
    ]


def test_a_rating_and_a_tag_are_metrics_even_of_a_run_that_failed(cli, folder):
    one, other = fair("Fair", "x"), fair("Fair", "y")
    other.plan, other.task["status"] = None, "failed"
    runs = folder(one, other)
    cli("review", runs, one.id, "--rating", 5)
    cli("review", runs, other.id, "--rating", 2, "--tag", "vague")
    for metric, means in (("rating", [5, 2]), ("tag.vague", [0, 1])):
        groups = cli("compare", runs, "--metric", metric, "--baseline", "x", "--json").json
        assert [group["mean"] for group in groups] == means


def test_reviews_are_a_table(reviewed):
    sql = "SELECT label, rating, tags, note FROM reviews JOIN tasks USING (task_id) ORDER BY 1"
    assert query(reviewed, sql) == [
        {"label": "x", "rating": 5, "tags": '["clear", "Long"]', "note": None},
        {"label": "y", "rating": 2, "tags": '["long"]', "note": "No rollback."},
    ]


def test_a_named_file_takes_the_place_of_ones_own(cli, reviewed, tmp_path, monkeypatch):
    team, sql = tmp_path / "team.json", "SELECT rating FROM reviews"
    assert "no reviews in" in cli("ls", reviewed, "--reviews", team).err
    cli("review", reviewed, UNSEEN.id, "--rating", 3, "--reviews", team)
    assert cli("sql", reviewed, sql, "--reviews", team, "--json").json == [{"rating": 3}]
    assert query(reviewed, sql, reviews=team) == [{"rating": 3}]
    monkeypatch.setenv("SLOWTUI_REVIEWS", str(team))
    assert prompts(cli("ls", reviewed, "--filter", "has:rating", "--json")) == ["Unseen"]
    assert query(reviewed, sql) == [{"rating": 3}]


def test_a_damaged_file_stops_only_what_is_about_reviews(cli, reviewed, own_file):
    own_file.write_bytes(damaged := own_file.read_bytes()[:-20])
    for words in (
        ["review", reviewed, GOOD.id],
        ["review", reviewed, GOOD.id, "--rating", 1],
        ["ls", reviewed, "--filter", "-has:rating"],
        ["stats", reviewed, "--by", "rating"],
        ["sql", reviewed, "SELECT count(*) FROM reviews"],
    ):
        assert str(own_file) in cli(*words, code=1).err
    with pytest.raises(StoreError, match=r"reviews\.json"):
        query(reviewed, "SELECT * FROM reviews")
    listed = cli("ls", reviewed, "--json")
    assert len(listed.json) == 3
    assert str(own_file) in listed.err
    assert own_file.read_bytes() == damaged


def test_with_no_home_folder_a_file_has_to_be_named(cli, folder, monkeypatch, tmp_path):
    for name in ("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    runs = folder(GOOD)
    assert len(cli("ls", runs, "--column", "rating", "--json").json) == 1
    assert "--reviews" in cli("review", runs, GOOD.id, "--rating", 1, code=1).err
    cli("review", runs, GOOD.id, "--rating", 1, "--reviews", tmp_path / "mine.json")
    assert not (tmp_path / "~").exists()
