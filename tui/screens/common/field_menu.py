"""Choosing a field: a built-in one, a joined one, any that the tasks have stored, or a filter."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from slowtui.store.catalog.fields import FIELDS, STORED_PATH, Field, find_field
from slowtui.store.catalog.filters import FilterError
from slowtui.tui.kit import styles
from slowtui.tui.kit.input_line import InputRequest
from slowtui.tui.kit.view import Choice
from slowtui.tui.screens.common.page import Browser

_SAMPLED_TASKS = 150


def choose_field(
    host: Browser,
    owner: object,
    title: str,
    chosen: Callable[[Field], None],
    note: Callable[[Field], str] = lambda field: "",
    *,
    only_numbers: bool = False,
    current: Field | None = None,
    first: Sequence[Choice] = (),
) -> None:
    """The stored paths on offer are those of tasks from all over the list.

    `first` holds further entries, which stand above the fields.
    """

    async def find_fields() -> list[Field]:
        from slowtui.store.sources.collection import stored_paths

        tasks = host.index.tasks
        sample = tasks[:: len(tasks) // _SAMPLED_TASKS + 1]
        if host.store.is_blind:
            fields = list(filter(host.store.shows, FIELDS.values()))
        else:
            paths = await host.store.call(stored_paths, sample, only_numbers=only_numbers)
            stored = filter(None, map(find_field, paths))
            fields = [*FIELDS.values(), *host.store.joined_fields, *stored]
        return [field for field in fields if field.units or not only_numbers]

    async def offer() -> None:
        try:
            fields = await find_fields()
        finally:
            host.expect_menu(is_due=False)
        names = [field.name for field in fields]
        selected = names.index(current.name) if current and current.name in names else 0
        choices = [
            Choice(f.name, partial(chosen, f), note=note(f) or f.meaning, name=f.long_name)
            for f in fields
        ]
        as_typed = partial(_as_typed, host, chosen)
        note_on_filters = "Whether a task passes one, such as cost>1 or says:/I agree/"
        ask = partial(_ask_for_a_filter, host, chosen, "")
        choices.append(Choice("a filter…", ask, note=note_on_filters, for_typed=as_typed))
        host.pick(title, [*first, *choices], len(first) + selected)

    host.say("Looking for stored fields…")
    host.expect_menu(is_due=True)
    host.spawn(owner, "fields", offer)


def _as_typed(host: Browser, chosen: Callable[[Field], None], text: str) -> Choice | None:
    """Text that is a filter, or a stored path that the sampled tasks lack."""
    is_path = STORED_PATH.fullmatch(text)
    if re.search("[<>=]" if is_path else "[:<>=@]", text):
        return Choice(text, partial(_use_filter, host, chosen, text), note="This filter: yes or no")
    if is_path and (field := find_field(text)) and host.store.shows(field):
        return Choice(text, partial(chosen, field), note="This stored path")
    return None


def _ask_for_a_filter(host: Browser, chosen: Callable[[Field], None], text: str) -> None:
    enter, hint = partial(_use_filter, host, chosen), "cost>1 says:/I agree/ has:tie"
    host.ask(InputRequest("Filter", enter, text, hint=hint, history="filters"))


def _use_filter(host: Browser, chosen: Callable[[Field], None], text: str) -> None:
    from slowtui.store.catalog.filter_field import as_field  # not for a first paint

    try:
        field = as_field(host.config.parse_filter(text))
        if not host.store.shows(field):
            raise FilterError("Blind mode hides what that filter asks about")
        field.filter.require_known_keys(host.index.tasks)
    except FilterError as error:
        host.say(str(error), styles.WARNING)
        _ask_for_a_filter(host, chosen, text)
    else:
        host.index.measure(field.filter)
        chosen(field)
