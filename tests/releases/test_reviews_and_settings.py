"""The file of reviews and the config.toml of 0.2.0, which was the first release to have them."""

import json
import tomllib
from pathlib import Path

import pytest

from slowtui.tui.config import read_config
from tests.releases.stored import read_json

pytestmark = [pytest.mark.parametrize("release", ["0.2.0"]), pytest.mark.usefixtures("reported")]
BASELINE = "mallm/baseline"
FREE_KEYS = "0789eipACDHIOPQSUVXYZ\"#$%&'()+-;<=>@\\^_`{|}~"


@pytest.fixture
def settings(reported, configure):
    text = Path("config.toml").read_text("utf-8")
    configure(text)
    return tomllib.loads(text)


def council_reviews(cli, filter_=""):
    query = "SELECT * FROM tasks JOIN reviews USING (task_id)"
    return cli("sql", "councils", query, "--filter", filter_, "--json").json


def test_a_task_that_kept_its_id_has_its_review_exactly(cli):
    reviews = [task["review"] for task in read_json("reviewed.json") if task["source"] == "runs"]
    assert len(reviews) == 7
    for review in reviews:
        assert cli("review", "runs", review["task_id"], "--json").json == review


def test_every_review_of_another_councils_task_shows_on_that_task(cli):
    rows = council_reviews(cli)
    assert len(rows) == len(cli("ls", "councils", "--json").json)
    for task in read_json("reviewed.json"):
        if task["source"] != "councils":
            continue
        review = task["review"]
        found = [row for row in rows if review["note"] in row["note"]]
        assert {row["prompt_key"] for row in found} == {task["prompt_key"]}
        for row in found:
            assert json.loads(row["tags"]) == review["tags"]
            assert review["rating"] in (row["rating"], None)
            is_in_two_files = len(found) == 2
            assert (
                is_in_two_files or row["label"] == BASELINE or row["task_id"] == review["task_id"]
            )


def test_a_baseline_and_its_evaluated_copy_now_have_one_review_made_of_both(cli):
    [before] = council_reviews(cli, f"label={BASELINE}")
    assert before["note"].count("№") == 2
    cli("review", "councils", before["task_id"], "--untag", "süß")

    [after] = council_reviews(cli, f"label={BASELINE}")
    assert (after["rating"], after["note"]) == (before["rating"], before["note"])
    assert json.loads(after["tags"]) == ["mallm"]
    Path("councils/mallm/baseline-eval.json").unlink()
    assert [row["note"] for row in council_reviews(cli, f"label={BASELINE}")] == [before["note"]]


def test_an_edit_changes_one_review_and_keeps_the_others(cli):
    before = read_json("reviews.json")
    task_id = read_json("reviewed.json")[0]["review"]["task_id"]
    cli("review", "runs", task_id, "--rating", "2")

    after = read_json("reviews.json")
    old, new = before["reviews"].pop(task_id), after["reviews"].pop(task_id)
    assert (new["rating"], new["tags"], new["note"]) == (2, old["tags"], old["note"])
    assert after == before


def test_every_column_and_key_in_the_settings_holds(settings):
    config = read_config()
    assert config.theme == "light"
    assert len(config.columns) == len(settings["columns"])
    for action, keys in settings["keys"].items():
        for key in keys:
            assert config.keymap.action({"esc": "escape"}.get(key, key), "") == action


def test_a_key_that_was_free_can_still_be_taken_alone(configure):
    for key in FREE_KEYS:
        configure(f"[keys]\nhelp = [{json.dumps(key)}]")
        assert read_config().keymap.action(key, key) == "help"


def test_named_filters_choose_the_same_tasks(cli, settings):
    def labels(name):
        rows = cli("ls", "runs", "--filter", name, "--reviews", "none.json", "--json").json
        return sorted(row["label"] for row in rows)

    assert labels("@dear") == ["pair"]
    assert labels("@picnics") == ["Größe-park", "Größe-woods"]


async def test_the_browser_shows_the_chosen_columns_and_obeys_the_chosen_keys(browse, settings):
    async with browse(Path("runs").absolute(), size=(160, 45)) as user:
        await user.until("8.5")  # the analyst's score
        await user.press("pagedown é")
        await user.pilot.press("f4")
        await user.settle()
        assert "Bake cakes" in user.text
