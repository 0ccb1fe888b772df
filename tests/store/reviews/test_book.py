"""A review stays with its task, and is read only by those whom it is meant for."""

import stat
from dataclasses import replace

import pytest

from slowtui.store.model.head import Format, Head
from slowtui.store.model.summary import Summary
from slowtui.store.reviews.book import ReviewBook
from slowtui.store.reviews.file import Edit, read_reviews
from tests.reviewing import save_edit

STORED_ID = "8c6a41f0-5d0e-4b57-9a43-0c1d2e3f4a5b"
HEAD = Head(Format("debate", "debate"), STORED_ID, "completed", "complete")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "reviews.json"


def alone(file):
    return replace(Summary.of_head("key", HEAD), file=file)


def twin(file, level=0):
    """The task as it is listed beside the same debate from another file."""
    return replace(alone(file), task_id=alone(file).own_ids[level], shared_id=STORED_ID)


def reviewed(path, task, edit=None):
    """The task's review in a newly opened book, after the edit."""
    book = ReviewBook(path, lambda place: False)
    book.refresh()
    book.attach(task)
    if edit:
        book.save(edit, [task.task_id]).result()
    return book.attach(task).review[:3]


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_twins_inherit_a_review_and_each_changes_its_own(path):
    save_edit(path, STORED_ID, Edit(rating=3, note="Old."))
    assert reviewed(path, twin("/a.json"), Edit(tag=["new"])) == (3, ("new",), "Old.")
    assert reviewed(path, twin("/b.json")) == (3, (), "Old.")


def test_a_cleared_review_stays_cleared_and_the_twin_keeps_it(path):
    save_edit(path, STORED_ID, Edit(rating=3))
    reviewed(path, twin("/a.json"), Edit(unrate=True))
    assert reviewed(path, twin("/a.json")) == (None, (), "")
    assert reviewed(path, twin("/b.json")) == (3, (), "")


def test_a_twin_has_one_review_whether_or_not_the_other_file_is_open(path):
    save_edit(path, STORED_ID, Edit(rating=3))
    reviewed(path, twin("/a.json"), Edit(rating=5))
    assert reviewed(path, alone("/a.json"), Edit(note="Alone.")) == (5, (), "Alone.")
    assert reviewed(path, twin("/a.json")) == (5, (), "Alone.")
    assert reviewed(path, twin("/b.json")) == (3, (), "")


def test_twins_in_files_of_one_name_do_not_change_each_others_review(path):
    reviewed(path, twin("/one/a.json"), Edit(rating=3))
    reviewed(path, twin("/two/a.json", level=1), Edit(rating=1))
    assert reviewed(path, twin("/one/a.json", level=1)) == (3, (), "")


def test_a_review_follows_a_task_whose_format_now_gives_it_another_id(path):
    save_edit(path, "earlier", Edit(rating=2))
    task = Summary.of_head("key", HEAD._replace(former_ids=("unused", "earlier")))
    assert reviewed(path, task, Edit(note="Still.")) == (2, (), "Still.")
    assert read_reviews(path)[STORED_ID][:3] == (2, (), "Still.")


def test_the_default_file_is_private_and_an_older_one_becomes_so():
    path = ReviewBook(None, lambda place: False).path
    reviewed(None, alone(""), Edit(rating=1))
    assert (mode(path), mode(path.parent)) == (0o600, 0o700)
    path.chmod(0o644)
    reviewed(None, alone(""), Edit(rating=2))
    assert mode(path) == 0o600


@pytest.mark.parametrize("through_a_link", [False, True])
def test_a_file_that_is_shared_on_purpose_stays_shared(path, through_a_link):
    path.touch()
    path.chmod(0o664)
    default = ReviewBook(None, lambda place: False).path
    default.parent.mkdir(parents=True)
    default.symlink_to(path)
    reviewed(None if through_a_link else path, alone(""), Edit(rating=1))
    assert (mode(path), len(read_reviews(path))) == (0o664, 1)


@pytest.mark.parametrize(("folder", "file"), [(0o755, 0o600), (0o1777, 0o600), (0o775, 0o640)])
def test_a_new_named_file_is_only_for_those_who_can_write_in_its_folder(path, folder, file):
    path.parent.chmod(folder)
    reviewed(path, alone(""), Edit(rating=1))
    assert mode(path) == file
