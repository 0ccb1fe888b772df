"""The columns of the index and of `ls`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from rich.cells import cell_len
from rich.text import Text

from slowtui.store.base.short_names import FIGURE
from slowtui.store.base.text import one_line
from slowtui.store.catalog.fields import FIELDS, Field
from slowtui.store.catalog.outliers import Outlier
from slowtui.store.model.summary import Summary
from slowtui.store.output import units
from slowtui.tui.kit import styles
from slowtui.tui.kit.shorten import Names
from slowtui.tui.kit.table import Column
from slowtui.tui.kit.text import Legend, Part, joined
from slowtui.tui.render import marks, review
from slowtui.tui.render.names import agent_name

PENDING = ("·", "dim")
ID_COLUMN = Column[Summary]("id", lambda task: (task.task_id[:8], "dim"), width=8)
TASKS_LEGEND: Legend = {
    "✓ ✗ ◐": "The task is complete, has failed, or is unfinished. Under “correct”: yes or no",
    "3×2 5v": "The council: 3 agents, 2 rounds, 5 voters",
    "≥": "A total that lacks some calls. Costs are estimates",
    "✗2!1": "Under “!”: 2 cases of damage, and 1 note or failure",
    "4/5": "Your rating",
    "·": "Not read yet",
    "12:00*": "A time stored without a zone, shown as written",
}
OUTLIER_LEGEND: Legend = {
    "▲4× ▼3×": "An outlier: its cost, tokens or time is 4 times, or a third of, the median of the"
    " tasks with its prompt and configuration"
}
_USUAL_FIGURE = len("≥12.3k")


def task_columns(
    tasks: Collection[Summary],
    extra: Sequence[Field] = (),
    outliers: Mapping[str, Outlier] = MappingProxyType({}),
    *,
    whole_names: bool = False,
) -> dict[str, Column[Summary]]:
    """The columns, by field name. One that is empty for every task gives way."""
    columns = _usual_columns(tasks, outliers, whole_names=whole_names)
    has_content = _has_content(tasks) | {"outlier": bool(outliers)}
    shown = {name: column for name, column in columns.items() if has_content.get(name, True)}
    if any(task.format.blind for task in tasks):
        shown = {name: column for name, column in shown.items() if FIELDS[name].blind}
    for field in extra:
        column = shown.get(field.name) or _extra_column(field, tasks)
        shown[field.name] = replace(column, priority=0)
    shown["problems"] = _problems_column(tasks)
    return shown


def with_room_for_names(
    columns: Mapping[str, Column[Summary]], width: int
) -> dict[str, Column[Summary]]:
    """On a wide screen, more of the names is worth more than another column.

    The winner and the source take what they gain out of the prompt's quarter of the width.
    """
    least = {"prompt": width // 4, "label": min(width // 5, 30)}
    for name in ("winner", "source"):
        if column := columns.get(name):
            least[name] = min(column.width or 0, width // 8)
            least["prompt"] -= max(least[name] - (column.min_width or 0), 0)
    return {
        name: replace(column, min_width=max(column.min_width or 0, least[name]))
        if name in least
        else column
        for name, column in columns.items()
    }


def outlier_in_words(outlier: Outlier) -> str:
    ratio = f"{outlier.ratio:.1f} times" if outlier.ratio > 1 else f"1/{1 / outlier.ratio:.1f} of"
    return f"Its {outlier.figure}: {ratio} the median of its {outlier.repeats:,} repeats."


def status_line(task: Summary) -> Text:
    return joined([_status(task), units.progress_in_words(task)])


def summary_facts(task: Summary) -> list[tuple[Part, Part]]:
    return [
        ("status", status_line(task)),
        ("council", units.council_in_words(task)),
        ("models", units.models_in_words(task)),
    ]


def _usual_columns(
    tasks: Collection[Summary], outliers: Mapping[str, Outlier], *, whole_names: bool
) -> dict[str, Column[Summary]]:
    """Widths come from the distinct values, which stay few however many tasks there are."""

    def named(texts: Collection[str], most: int) -> dict[str, Any]:
        return {"names": Names(texts), "width": _widest(texts, 1000 if whole_names else most)}

    formats = {task.format for task in tasks}
    prompts = {task.prompt_name or "no prompt" for task in tasks}
    sources, answers = {task.source for task in tasks}, {task.answer for task in tasks}
    models = {", ".join(models) for models in {task.models or () for task in tasks}}
    winners = {winner.name() for winner in {task.winner for task in tasks} if winner}
    tags = {", ".join(each.tags) for each in {task.review for task in tasks}}
    one_of_each = {(task.agents, task.rounds, task.voters): task for task in tasks}.values()
    councils = set(map(FIELDS["council"].shown, one_of_each))
    far_marks = {task_id: _far_mark(outlier) for task_id, outlier in outliers.items()}
    labels = named({task.label for task in tasks}, 44)
    # Plans have no short answer, so among them those columns are the first to give way.
    among_plans = 2 * sum(task.format.has_plans for task in tasks) > len(tasks)
    return {
        "status": _status_column(tasks),
        "created": _created_column(tasks),
        "prompt": Column("prompt", _prompt, min_width=24, stays=True, **named(prompts, 60)),
        "label": Column("label", _label, min_width=_least_label(tasks), **labels),
        "rating": Column("rating", lambda task: review.rating(task.review), priority=1, width=6),
        "tag": Column("tags", FIELDS["tag"].shown, min_width=8, priority=2, **named(tags, 24)),
        "source": _column("source", min_width=12, priority=7, **named(sources, 32)),
        "format": _column(
            "format", style="dim", priority=9, width=_widest({f.name for f in formats}, 12)
        ),
        "model": _column("model", "dim", min_width=30, priority=11, **named(models, 80)),
        "council": _column("council", priority=8, width=_widest(councils, 20)),
        "winner": Column("winner", _winner, min_width=10, priority=6, **named(winners, 28)),
        "answer": _column("answer", priority=10 if among_plans else 5, **_text_layout(answers, 20)),
        "correct": Column("correct", _correct, priority=9 if among_plans else 2, width=7),
        "analyses": Column("analyses", _analyses, right=True, priority=10, width=2),
        "tokens": _column("tokens", right=True, priority=5, width=_figure_width("tokens", tasks)),
        "cost": _column("cost", right=True, priority=2, width=_figure_width("cost", tasks)),
        "duration": _column(
            "duration", right=True, priority=9, width=_figure_width("duration", tasks)
        ),
        "outlier": Column(
            "",
            lambda task: (far_marks.get(task.task_id, ""), styles.WARNING),
            width=_widest(far_marks.values(), 20),
        ),
    }


def _least_label(tasks: Collection[Summary]) -> int:
    """At 80 columns it must leave room for the cost, where there is one, and for a rating."""
    least = 20 if any(task.format.has_usage for task in tasks) else 28
    return least - 4 * any(task.review.rating is not None for task in tasks)


def _has_content(tasks: Collection[Summary]) -> dict[str, bool]:
    """Whether each column that can be empty has something to show, or will once it is read."""
    formats = {task.format for task in tasks}
    has_usage = any(each.has_usage for each in formats)
    return {
        "created": any(task.created_at for task in tasks),
        "rating": any(task.review.rating for task in tasks),
        "tag": any(task.review.tags for task in tasks),
        "source": len({task.source for task in tasks}) > 1,
        "format": len(formats) > 1,
        "model": has_usage or not _labels_list_the_models(tasks),
        "winner": has_usage or any(task.winner for task in tasks),
        "answer": any(task.answer for task in tasks),
        "correct": any(task.correct is not None for task in tasks),
        "analyses": any(each.has_analyses for each in formats),
        "tokens": has_usage,
        "cost": has_usage,
        "duration": has_usage or any(task.totals.wall_seconds is not None for task in tasks),
    }


def _labels_list_the_models(tasks: Collection[Summary]) -> bool:
    """Where a council has no name, its models are its label."""
    pairs = {(task.label, task.models or ()) for task in tasks}
    return all(set(filter(None, models)) <= set(label.split(", ")) for label, models in pairs)


def _problems_column(tasks: Collection[Summary]) -> Column[Summary]:
    distinct = {task.checks for task in tasks}
    counts = {units.problem_counts(each.damage, each.notes) for each in distinct if each}
    return Column("!", _problems, width=max(_widest(counts, 20), 2))


def _column(name: str, style: str = "", **layout: Any) -> Column[Summary]:
    field = FIELDS[name]
    return Column(field.title or name, _cell(field, style), **layout)


def _status_column(tasks: Collection[Summary]) -> Column[Summary]:
    """Where room is short, the glyph alone tells the state."""
    width = _widest({task.status or "unknown" for task in tasks}, 20) + 2
    glyph = Column[Summary]("", lambda task: _status(task)[:1], width=1)
    return Column("status", _status, min_width=12, priority=3, brief=glyph, stays=True, width=width)


def _created_column(tasks: Collection[Summary]) -> Column[Summary]:
    """Where room is short it loses the year, or the time of day if the years differ."""
    known = [task.created_at for task in tasks if task.created_at]
    star = any(not when.tzinfo for when in known)
    form = "%m-%d %H:%M" if len({when.year for when in known}) == 1 else "%Y-%m-%d"
    brief = Column[Summary](
        f"at ({units.zone_name()})",
        lambda task: (units.short_time(task.created_at, form), "dim"),
        priority=2,
        width=11 + star,
    )
    title = f"created ({units.zone_name()})"
    return Column(title, _cell(FIELDS["created"], "dim"), priority=4, brief=brief, width=16 + star)


def _extra_column(field: Field, tasks: Collection[Summary]) -> Column[Summary]:
    one_of_each = {(field.value(t), field.is_partial(t)): t for t in tasks}.values()
    texts = set(map(field.shown, one_of_each))
    layout = _text_layout(texts, 30)
    return Column(field.title or field.name, _cell(field), right=field.units is not None, **layout)


def _text_layout(texts: Collection[str], most: int) -> dict[str, Any]:
    """A layout for values of any kind: names may be shortened, but every figure has room."""
    figures = _widest([text for text in texts if FIGURE.fullmatch(text)], 1000)
    width = max(_widest(texts, most), figures)
    least = None if figures == width else max(figures, 10)
    return {"names": Names(texts), "width": width, "min_width": least}


def _cell(field: Field, style: str = "") -> Callable[[Summary], Part]:
    def cell(task: Summary) -> Part:
        text = field.shown(task)
        if text:
            return text, style
        return (units.UNKNOWN, "dim") if field.needs <= task.filled else PENDING

    return cell


def _figure_width(name: str, tasks: Collection[Summary]) -> int:
    """A figure is never cut. The longest is the largest or the smallest, and perhaps has a ≥."""
    field = FIELDS[name]
    known = [task for task in tasks if field.value(task)]
    ends = [end(known, key=field.value) for end in (min, max)] if known else []
    return max([_USUAL_FIGURE, *(len(field.shown(task).lstrip("≥")) + 1 for task in ends)])


def _far_mark(outlier: Outlier) -> str:
    return f"▲{outlier.ratio:.0f}×" if outlier.ratio > 1 else f"▼{1 / outlier.ratio:.0f}×"


def _widest(texts: Collection[str], most: int) -> int:
    widths = (cell_len(one_line(text)) for text in texts)
    return min(max(widths, default=0), most)


def _status(task: Summary) -> Text:
    return marks.status(task.status, task.state)


def _prompt(task: Summary) -> Part:
    return task.prompt_name or ("no prompt", "dim italic")


def _label(task: Summary) -> Part:
    return task.label, "dim"


def _winner(task: Summary) -> Part:
    return agent_name(task.winner) if task.winner else _cell(FIELDS["winner"], "dim")(task)


def _correct(task: Summary) -> Part:
    return marks.correct_mark(task.correct) or (units.UNKNOWN, "dim")


def _analyses(task: Summary) -> Part:
    return "" if task.analyses == 0 else _cell(FIELDS["analyses"])(task)


def _problems(task: Summary) -> Part:
    damaged = task.checks and task.checks.damage
    return FIELDS["problems"].shown(task), styles.BAD if damaged else styles.WARNING
