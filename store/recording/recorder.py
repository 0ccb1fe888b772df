"""Recording a run to a folder or a database."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from slowtui.store.backends.source import Source
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import normal_id
from slowtui.store.formats.slow_thinker import rules
from slowtui.store.formats.slow_thinker.stored import TRACE_VERSION, StoredTask
from slowtui.store.recording.target import Target, new_id, now, plain, validated
from slowtui.store.recording.task_recorder import TaskRecorder


class Recorder:
    """Writes to a runs folder, made if need be, or to the database that a .toml file names.

    Any number of threads and processes may record to one target. Every failure raises a
    `StoreError`. Notices are logged to "slowtui" as warnings, and collected in `notices`.
    """

    def __init__(self, target: str | os.PathLike[str]) -> None:
        self._target = Target(Source.at(target).writer())
        self.notices = self._target.notices

    def save_prompt(
        self,
        initial_prompt: str,
        input_elements: Sequence[Any] = (),
        *,
        name: str | None = None,
        about: str | None = None,
    ) -> str:
        """Returns the prompt's key. A name or description given here replaces a stored one."""
        identity = plain({"initial_prompt": initial_prompt, "input_elements": input_elements})
        key = rules.prompt_key(**identity)
        new = {"prompt_key": key, "name": None, "about": None, **identity, "created_at": now()}
        stored = self._target.writer.get_shared("prompt", key)
        metadata = {k: v for k, v in (("name", name), ("about", about)) if v is not None}
        prompt = validated("prompt", (stored or new) | metadata, {})
        if prompt != stored:
            self._target.writer.put_shared("prompt", key, prompt)
        return key

    def save_configuration(self, configuration: Mapping[str, Any]) -> str:
        """Returns the configuration's key. It is stored without secrets and `base_files`."""
        if not isinstance(configuration, Mapping):
            raise RefusedError("A configuration should be a mapping")
        settings = self._target.safe(configuration, "configuration")
        settings.pop("base_files", None)
        key = rules.configuration_key(settings)
        if self._target.writer.get_shared("configuration", key) is None:
            record = {"configuration_key": key, "configuration": settings, "created_at": now()}
            self._target.writer.put_shared("configuration", key, record)
        return key

    def start_task(
        self,
        initial_prompt: str,
        configuration: Mapping[str, Any],
        *,
        input_elements: Sequence[Any] = (),
        name: str | None = None,
        about: str | None = None,
        **fields: Any,
    ) -> TaskRecorder:
        """Store the prompt, the configuration and a `running` task that also holds `fields`."""
        task_id, started = new_id(), now()
        configuration_key = self.save_configuration(configuration)
        base_files = fields.pop("base_files", configuration.get("base_files", []))
        own = {
            "task_id": task_id,
            "prompt_key": self.save_prompt(initial_prompt, input_elements, name=name, about=about),
            "configuration_key": configuration_key,
            "trace_version": TRACE_VERSION,
            "base_files": self._target.safe(base_files, "base_files"),
            "status": "running",
            "created_at": started,
            "updated_at": started,
        }
        task = validated("task", own, fields)
        self._target.write(task_id, lambda _: StoredTask(task_id, task))
        return TaskRecorder(self._target, task_id)

    def task(self, task_id: str) -> TaskRecorder:
        """Carry on with a task that was started earlier, or by another process."""
        return TaskRecorder(self._target, normal_id(str(task_id)))
