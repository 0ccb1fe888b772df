"""Reviews are the user's own work, so the file that holds them must not lose any."""

import json
import os
import pwd
import random
import shutil
import stat
import tempfile
import time
from itertools import count
from pathlib import Path

import pytest
from filelock import FileLock

from slowtui.store.base.errors import StoreError
from slowtui.store.reviews import file
from slowtui.store.reviews.file import Edit, read_reviews
from tests.killing import FORK, die_at_call
from tests.reviewing import save_edit


@pytest.fixture
def path(tmp_path):
    return tmp_path / "reviews.json"


def holding(entry, **top):
    stored = {"format": "slowtui-reviews", "version": 1, "reviews": {"a": entry}}
    return json.dumps(stored | top).encode()


def run_together(*works):
    processes = [FORK.Process(target=work) for work in works]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * len(works)


def test_an_edit_changes_only_what_it_names(path):
    save_edit(path, "a", Edit(rating=4, tag=["Vague, long"], note=" Too slow.\nNo rollback. "))
    save_edit(path, "a", Edit(tag=["vague", "  needs   work "], untag=["LONG"]))
    review = read_reviews(path)["a"]
    assert review[:3] == (4, ("Vague", "needs work"), "Too slow.\nNo rollback.")


def test_a_review_with_nothing_left_in_it_is_removed(path):
    save_edit(path, "a", Edit(rating=4, note="Hm."))
    save_edit(path, "a", Edit(unrate=True, note=""))
    assert json.loads(path.read_text())["reviews"] == {}


def test_a_note_saved_while_another_was_being_typed_is_kept(path):
    save_edit(path, "a", Edit(note="Theirs."))
    save_edit(path, "a", Edit(note="Mine.", note_seen=""))
    assert read_reviews(path)["a"].note == "Theirs.\nMine."


def test_keys_that_slowtui_does_not_know_are_written_back(path):
    path.write_bytes(holding({"rating": 2, "by": "me"}, study="pilot"))
    save_edit(path, "a", Edit(unrate=True))
    stored = json.loads(path.read_text())
    assert (stored["study"], stored["reviews"]["a"]["by"]) == ("pilot", "me")


def test_a_file_as_an_editor_or_a_script_saves_it_is_read(path):
    task = "8C6A0000-0000-4000-8000-000000000000"
    text = holding({}, reviews={task: {"rating": 4.0, "note": "café"}}).decode()
    path.write_text(text, "utf-16")
    save_edit(path, task.lower(), Edit(tag=["x"]))
    assert {key: r[:3] for key, r in read_reviews(path).items()} == {
        task.lower(): (4, ("x",), "café")
    }


def test_an_empty_file_can_be_made_first_and_keeps_its_permissions_and_links(path, tmp_path):
    path.touch()
    path.chmod(0o660)
    (link := tmp_path / "link.json").symlink_to(path)
    save_edit(link, "a", Edit(rating=1))
    assert link.is_symlink()
    assert read_reviews(path)["a"].rating == 1
    assert stat.S_IMODE(path.stat().st_mode) == 0o660


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (holding({"rating": 3})[:-9], "cut off"),
        (b"\0" * 64, "not valid JSON"),
        (b'{"tasks": []}', "does not say"),
        (b"[]", "does not say"),
        (holding({}, version=2), "its version is 2"),
        (holding({}, reviews=[]), "should be an object"),
        (holding(4), "should be an object"),
        (holding({"rating": 6}), "from 1 to 5"),
        (holding({"rating": "4"}), "from 1 to 5"),
        (holding({"rating": True}), "from 1 to 5"),
        (holding({"tags": "vague"}), "list of texts"),
        (holding({"note": ["a"]}), "should be a text"),
        (holding({}).replace(b'"a": {}', b'"a": {}, "a": {}'), "given twice"),
    ],
)
def test_a_damaged_file_is_named_and_never_overwritten(path, data, cause):
    path.write_bytes(data)
    with pytest.raises(StoreError, match=cause) as raised:
        save_edit(path, "b", Edit(rating=5))
    assert str(path) in str(raised.value)
    assert path.read_bytes() == data
    assert os.listdir(path.parent) == [path.name]


def test_a_kill_at_any_step_leaves_the_old_reviews_or_the_new(path):
    seen = set()
    for number in count():
        path.unlink(missing_ok=True)
        save_edit(path, "old", Edit(rating=1))
        killed = die_at_call(number, lambda: save_edit(path, "new", Edit(rating=2)))
        seen.add((killed, *sorted(read_reviews(path))))
        if not killed:
            break
    assert seen == {(True, "old"), (True, "new", "old"), (False, "new", "old")}


def test_kills_at_random_moments_lose_nothing_that_was_reported_saved(path):
    chance, saved = random.Random(0), FORK.RawValue("i", 0)

    def keep_rating():
        while True:
            save_edit(path, f"task-{saved.value}", Edit(rating=3, note="word " * 1000))
            saved.value += 1

    for _ in range(20):
        before, writer = saved.value, FORK.Process(target=keep_rating)
        writer.start()
        while saved.value == before and writer.is_alive():
            time.sleep(0.001)
        time.sleep(chance.uniform(0, 0.01))
        writer.kill()
        writer.join()
        assert read_reviews(path).keys() >= {f"task-{n}" for n in range(saved.value)}
    assert saved.value >= 20


def test_parallel_writers_keep_each_others_changes(path):
    def writer(name):
        def work():
            for number in range(15):
                save_edit(path, f"{name}-{number}", Edit(rating=5))
                save_edit(path, "shared", Edit(tag=[f"{name}-{number}"]))

        return work

    run_together(*map(writer, "abcdef"))
    reviews = read_reviews(path)
    assert len(reviews) == 91
    assert set(reviews.pop("shared").tags) == set(reviews)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be two people")
def test_two_people_share_a_file_through_their_group():
    people = [entry for entry in pwd.getpwall() if entry.pw_uid][:2]
    group, folder = 54321, Path(tempfile.mkdtemp())
    shared, frozen = folder / "team.json", folder / "frozen.json"
    for place, mode in ((folder, 0o770), (shared, 0o660), (frozen, 0o440)):
        place.touch()
        os.chown(place, -1, group)
        place.chmod(mode)

    def as_(person):
        def work():
            os.setgroups([group])
            os.setgid(person.pw_gid)
            os.setuid(person.pw_uid)
            os.umask(0o077)
            for number in range(10):
                save_edit(shared, f"{person.pw_name}-{number}", Edit(rating=2))
            with pytest.raises(StoreError, match="read-only"):
                save_edit(frozen, "a", Edit(rating=2))

        return work

    try:
        save_edit(shared, "first", Edit(rating=1))
        run_together(*map(as_, people))
        assert len(read_reviews(shared)) == 21
    finally:
        shutil.rmtree(folder)


def test_a_writer_that_never_lets_go_is_reported(path, monkeypatch):
    monkeypatch.setattr(file, "LOCK_SECONDS", 0.05)
    held = FileLock(path.with_name(".reviews.json.lock"))
    with held, pytest.raises(StoreError, match="another writer"):
        save_edit(path, "a", Edit(rating=1))


def test_a_writer_that_was_killed_as_it_took_its_turn_stops_nobody(path):
    path.with_name(".reviews.json.lock.lease").touch()
    save_edit(path, "a", Edit(rating=1))
    assert read_reviews(path)["a"].rating == 1
