"""Rating, tagging and annotating in the browser."""

import io
import os
import threading

import pytest
from filelock import FileLock

from slowtui.store.base.errors import StoreError
from slowtui.store.model.place import Tab
from slowtui.store.reviews import file
from slowtui.store.reviews.file import Edit, read_reviews
from tests.builders import fair
from tests.reviewing import save_edit

FIRST, SECOND, THIRD = RUNS = fair("First", day=2), fair("Second", day=1), fair("Third")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "team.json"


async def test_rate_tag_and_annotate_from_the_index_and_go_on_tomorrow(browse, path):
    async with browse(*RUNS, reviews=path, size=(120, 30)) as screen:
        await screen.press("* 4 t vague,long enter a Too space slow enter u * 2")
        assert "2 rated" in screen.lines[0]
        await screen.press("k")
        assert "4/5 vague, long" in " ".join(screen.cursor.split())
        assert "note Too slow" in screen.words
    async with browse(*RUNS, reviews=path, keys="u") as screen:
        assert "Third" in screen.cursor
        await screen.press("u")
        assert "only unrated" in screen.words
        await screen.press("* 1 u")
        assert "Nothing is left to rate" in screen.words
        await screen.press("g * 0 G u")
        assert "First" in screen.cursor
    assert read_reviews(path)[FIRST.id][:3] == (None, ("vague", "long"), "Too slow")


@pytest.mark.parametrize("tab", "123456")
async def test_every_tab_rates_shows_the_review_and_steps_on(browse, path, tab):
    save_edit(path, SECOND.id, Edit(rating=1))
    async with browse(*RUNS, reviews=path, keys=f"enter {tab} * 5 t ok enter") as screen:
        assert "6 Calls" in screen.lines[1]
        assert screen.lines[1].endswith("5/5 · ok")
        await screen.press("u")
        assert "Third" in screen.lines[0]
        assert screen.app.stack[-1].front.tab == list(Tab)[int(tab) - 1]
    assert read_reviews(path)[FIRST.id][:2] == (5, ("ok",))


async def test_a_note_typed_while_the_task_is_loading_is_text_and_not_keys(browse, path):
    async with browse(*RUNS, reviews=path, keys="enter u a quite?Right enter") as screen:
        assert "note quite?Right" in screen.words
    assert list(read_reviews(path)) == [SECOND.id]


async def test_quitting_at_once_loses_no_rating(browse, path):
    async with browse(*RUNS, reviews=path) as screen:
        with FileLock(path.with_name(".team.json.lock")):
            screen.send("* 3 j * 4 q")
            await screen.until(lambda: screen.app._exit)
    screen.app.store.reviews.finish()
    assert sorted(review.rating for review in read_reviews(path).values()) == [3, 4]


async def test_someone_elses_changes_appear_and_are_kept(browse, path):
    save_edit(path, FIRST.id, Edit(tag=["old"], note="One\nTwo"))
    async with browse(*RUNS, reviews=path, keys="t mine") as screen:
        save_edit(path, FIRST.id, Edit(rating=5, tag=["theirs"]))
        await screen.until("1 rated")
        await screen.press("enter a ! enter")
    assert read_reviews(path)[FIRST.id][:3] == (5, ("old", "theirs", "mine"), "One\nTwo!")


async def test_ratings_filter_sort_and_group(browse, path):
    for run, rating in zip(RUNS, (2, 5, 4), strict=True):
        save_edit(path, run.id, Edit(rating=rating))
    async with browse(*RUNS, reviews=path, keys="/ rating>2 enter") as screen:
        assert "First" not in screen.text
        await screen.press("F")
        assert "4.5 (2)" in screen.cursor
        await screen.press("escape escape s j j j j enter")
        assert "Second" in screen.cursor


async def test_browsing_alone_writes_no_reviews(browse, tmp_path):
    async with browse(*RUNS, keys="u enter * escape t escape a escape b u b") as screen:
        assert "Blind mode is off" in screen.words
        assert not list(tmp_path.rglob("*reviews.json*"))
        await screen.press("* 3")
        assert list(tmp_path.rglob("reviews.json"))


async def test_a_damaged_file_is_named_until_it_is_mended(browse, path):
    path.write_text("{")
    async with browse(*RUNS, reviews=path, size=(200, 24), keys="*") as screen:
        assert str(path) in screen.words
        assert "No rating" not in screen.words
        assert path.read_text() == "{"
        await screen.press("j k")
        assert str(path) in screen.words
        path.write_text("")
        await screen.until(lambda: str(path) not in screen.words)
        await screen.press("* 3")
    assert read_reviews(path)[FIRST.id].rating == 3


async def test_a_rating_that_could_not_be_saved_is_taken_back(browse, path, monkeypatch):
    monkeypatch.setattr(file, "LOCK_SECONDS", 1)
    async with browse(*RUNS, reviews=path) as screen:
        with FileLock(path.with_name(".team.json.lock")):
            screen.send("* 3")
            await screen.until("3/5")
            await screen.until(lambda: "3/5" not in screen.text)
            await screen.press("j")
        assert "Cannot save the review" in screen.words
    with pytest.raises(StoreError, match="Cannot save"):
        screen.app.store.reviews.finish()


@pytest.mark.parametrize("blind", [False, True], ids=["unblinded", "blind"])
async def test_a_rated_row_stays_under_a_filter_until_the_cursor_leaves_it(browse, path, blind):
    options = {"reviews": path, "blind": blind, "filter_text": "-has:rating", "size": (120, 30)}
    async with browse(*RUNS, **options) as screen:
        await screen.press("j")
        rated = next(run for run in RUNS if run.prompt["name"] in screen.cursor)
        await screen.press("* 4")
        await screen.until("4/5")
        await screen.press("a why enter t good enter")
        assert rated.prompt["name"] in screen.cursor
        assert "2 of 3" in screen.words
        await screen.press("j")
        assert rated.prompt["name"] not in screen.text
        assert "2 of 2" in screen.words
    assert {id_: r[:3] for id_, r in read_reviews(path).items()} == {
        rated.id: (4, ("good",), "why")
    }


async def test_the_last_unrated_task_can_still_be_annotated_and_opened(browse, path):
    async with browse(FIRST, reviews=path, filter_text="-has:rating", keys="* 4") as screen:
        await screen.press("a why enter enter")
        assert "6 Calls" in screen.lines[1]
    assert read_reviews(path)[FIRST.id].note == "why"


async def test_a_task_that_was_rated_on_its_own_screen_is_under_the_cursor_afterwards(browse, path):
    async with browse(*RUNS, reviews=path, filter_text="-has:rating") as screen:
        await screen.press("enter")
        await screen.press("J")
        await screen.press("* 4 escape")
        await screen.press("a why enter")
    assert {id_: r.note for id_, r in read_reviews(path).items()} == {SECOND.id: "why"}


async def test_a_rating_does_not_move_its_row_in_a_list_that_is_sorted_by_rating(browse, path):
    for run, rating in zip(RUNS, (5, 4, 3), strict=True):
        save_edit(path, run.id, Edit(rating=rating))
    async with browse(*RUNS, reviews=path, keys="s rating enter") as screen:
        await screen.press("* 1")
        await screen.until("1/5")
        await screen.press("j")
        assert "Second" in screen.cursor


@pytest.mark.parametrize(("key", "asks"), [("*", "Rate"), ("t", "Tags of"), ("a", "Note on")])
@pytest.mark.parametrize("screen_keys", ["j", "j enter 3"])
async def test_every_question_names_its_task(browse, screen_keys, key, asks):
    async with browse(*RUNS, keys=screen_keys) as screen:
        await screen.press(key)
        assert f"{asks} Second · {SECOND.id[:8]}" in screen.words


@pytest.mark.parametrize("key", ["a", "t"])
async def test_what_was_typed_and_could_not_be_saved_is_offered_again(browse, path, key):
    (in_the_way := path.with_name(".team.json.lock")).mkdir()
    async with browse(*RUNS, reviews=path, keys=f"{key} quince enter") as screen:
        in_the_way.rmdir()
        await screen.press("j * 2")
        assert f"Not saved: press {key} on task {FIRST.id[:8]} to get the" in screen.words
        await screen.press(f"k {key} escape {key} enter")
        assert "Not saved" not in screen.words
    screen.app.store.reviews.finish()
    review = read_reviews(path)[FIRST.id]
    assert review[1:3] == {"a": ((), "quince"), "t": (("quince",), "")}[key]


async def test_a_note_is_printed_on_quitting_if_the_file_broke_while_it_was_typed(browse, path):
    async with browse(*RUNS, reviews=path, keys="a quince") as screen:
        path.write_text("{")
        await screen.until("Cannot read the reviews")
        await screen.press("enter")
    with pytest.raises(StoreError, match=f"the note of {FIRST.id[:8]}: quince"):
        screen.app.store.reviews.finish()


@pytest.mark.parametrize("blind", [False, True], ids=["unblinded", "blind"])
async def test_a_rating_goes_to_all_marked_tasks_and_a_note_to_one(browse, path, blind):
    async with browse(*RUNS, reviews=path, blind=blind, keys="space j space j *") as screen:
        unmarked = next(run for run in RUNS if run.prompt["name"] in screen.cursor)
        assert "Rate 2 marked tasks" in screen.words
        await screen.press("4")
        assert "Rated 2 marked tasks: 4." in screen.words
        await screen.press("a why enter")
    assert {id_: review[:3] for id_, review in read_reviews(path).items()} == {
        run.id: (None, (), "why") if run is unmarked else (4, (), "") for run in RUNS
    }


async def test_tags_are_added_to_and_removed_from_marked_tasks_and_the_rest_stay(browse, path):
    save_edit(path, FIRST.id, Edit(tag=["old", "vague", "mine"]))
    save_edit(path, SECOND.id, Edit(tag=["OLD", "long"]))
    async with browse(*RUNS, reviews=path, keys="space j space t") as screen:
        assert "Tags of 2 marked tasks" in screen.words
        assert "vague, mine, long" in screen.words
        await screen.press("ctrl+u new,-vague enter")
        assert "Tags of 2 marked tasks: added new; removed old, vague." in screen.words
    tags = {id_: review.tags for id_, review in read_reviews(path).items()}
    assert tags == {FIRST.id: ("mine", "new"), SECOND.id: ("long", "new")}


async def test_marked_tasks_that_a_filter_hides_are_still_rated(browse, path):
    async with browse(*RUNS, reviews=path, keys="space j space / nothing enter * 2 a") as screen:
        assert "there is none" in screen.words
    assert sorted(read_reviews(path)) == sorted([FIRST.id, SECOND.id])


async def test_tags_that_could_not_be_saved_for_marked_tasks_are_offered_again(browse, path):
    (in_the_way := path.with_name(".team.json.lock")).mkdir()
    async with browse(*RUNS, reviews=path, keys="space j space t quince enter") as screen:
        assert "Not saved" in screen.words
        in_the_way.rmdir()
        await screen.press("t enter")
        assert "Not saved" not in screen.words
    assert [review.tags for review in read_reviews(path).values()] == [("quince",)] * 2


async def test_no_key_touches_the_users_files_on_the_event_loop(
    browse, path, tmp_path, monkeypatch, copied
):
    touched = {True: set(), False: set()}

    def watch(module, name):
        real = getattr(module, name)

        def watched(place=".", *args, **options):
            if str(place).startswith(str(tmp_path)):
                touched[threading.current_thread() is threading.main_thread()].add((name, place))
            return real(place, *args, **options)

        monkeypatch.setattr(module, name, watched)

    async with browse(*RUNS, reviews=path) as screen:
        for name in ("stat", "lstat", "open", "scandir", "listdir"):
            watch(os, name)
        watch(io, "open")
        tour = ["* 3", "t ok enter", "y l", "x h enter", "! escape", "ctrl+f hall enter", "escape"]
        for keys in [*tour, "enter 2", "r J", "x enter", "R", "b", "b"]:
            await screen.press(keys)
        assert touched[True] == set()
    assert read_reviews(path)[FIRST.id][:2] == (3, ("ok",))
    assert any("slowtui-" in str(place) for _, place in touched[False])
