"""Dependency graphs as Mermaid text."""

import re
from collections.abc import Iterator, Sequence

from slowtui.store.base.text import one_line
from slowtui.store.derive.steps.graph import dependencies
from slowtui.store.model.records import Step


def flowchart(plans: Sequence[tuple[str, Sequence[Step]]]) -> str:
    """Titled plans as one chart. Several get a subgraph each."""
    lines = ["flowchart TD"]
    for number, (title, steps) in enumerate(plans, 1):
        if len(plans) == 1:
            lines += _graph(steps, "s")
        else:
            lines += [f'  subgraph p{number}["{_label(title)}"]', *_graph(steps, f"p{number}s")]
            lines.append("  end")
    return "\n".join(lines) + "\n"


def _graph(steps: Sequence[Step], prefix: str) -> Iterator[str]:
    for number, step in enumerate(steps, 1):
        yield f'  {prefix}{number}["{number}: {_label(step.title)}"]'
    for number, needs in enumerate(dependencies(steps), 1):
        yield from (f"  {prefix}{needed + 1} --> {prefix}{number}" for needed in needs)


def _label(text: str) -> str:
    """Entity codes keep quotes, tags, backticks and directives from meaning anything."""
    label = "".join(
        char if char.isalnum() or char in " .,-'?/" or not char.isascii() else f"#{ord(char)};"
        for char in one_line(text)
    )
    # Mermaid takes any line that holds "direction TB" for that statement, even within quotes.
    return re.sub(r"(?<=direction)\s", lambda space: f"#{ord(space[0])};", label)
