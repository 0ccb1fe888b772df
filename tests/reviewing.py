"""Reviews as another writer saves them."""

from slowtui.store.model.review import KnownAs
from slowtui.store.reviews import file


def save_edit(path, task_id, edit):
    file.save_edit(path, edit, {task_id: KnownAs([task_id])})
