"""Rating, tagging and annotating in the browser."""

import pytest
from filelock import FileLock

from slowtui.store.base.errors import StoreError
from slowtui.store.model.place import Tab
from slowtui.store.reviews import file
from slowtui.store.reviews.edits import Edit
from slowtui.store.reviews.file import read_reviews, save_edit
from tests.builders import fair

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
    async with browse(*RUNS, keys="u enter * escape t escape a escape b u b"):
        pass
    assert not list(tmp_path.rglob("*reviews.json*"))


async def test_a_damaged_file_is_named_until_it_is_mended(browse, path):
    path.write_text("{")
    async with browse(*RUNS, reviews=path, size=(200, 24), keys="*") as screen:
        assert str(path) in screen.words
        assert "Rate this task" not in screen.words
        assert path.read_text() == "{"
        await screen.press("j k")
        assert str(path) in screen.words
        path.write_text("")
        await screen.until(lambda: str(path) not in screen.words)
        await screen.press("* 3")
    assert read_reviews(path)[FIRST.id].rating == 3


async def test_a_rating_that_could_not_be_saved_is_taken_back(browse, path, monkeypatch):
    monkeypatch.setattr(file, "LOCK_SECONDS", 0.05)
    async with browse(*RUNS, reviews=path) as screen:
        with FileLock(path.with_name(".team.json.lock")):
            await screen.press("* 3")
            await screen.press("j")
            await screen.until(lambda: "3/5" not in screen.text)
        assert "Cannot save the review" in screen.words
    with pytest.raises(StoreError, match="Cannot save"):
        screen.app.store.reviews.finish()
