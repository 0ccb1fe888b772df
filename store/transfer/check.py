"""Everything that is wrong with a source: in each task, and beyond any one."""

from typing import NamedTuple

from slowtui.store.derive.checks import findings, key_notes
from slowtui.store.formats.slow_thinker.parse import parse_trace
from slowtui.store.formats.slow_thinker.stored import Problem
from slowtui.store.model.summary import outline
from slowtui.store.sources import Source
from slowtui.store.transfer.copy import Progress, read_all


class Finding(NamedTuple):
    task_id: str | None
    problem: Problem


def check(source: Source, progress: Progress) -> tuple[int, list[Finding]]:
    """Returns how many tasks were checked, and what was found."""
    reader = source.reader()
    found, summaries, key_of = [], [], dict[str, str]()
    for stored in read_all(reader, reader.keys(), progress):
        trace = parse_trace(stored)
        problems = [*findings(trace), *key_notes(trace)]
        if (first := key_of.setdefault(trace.task_id, trace.key)) != trace.key:
            problems.append(Problem("note", trace.key, f"has the same task_id as {first}"))
        # Without the records that they hold on to, so that memory stays flat.
        found += [Finding(trace.task_id, Problem(p.kind, p.where, p.message)) for p in problems]
        summaries.append(outline(stored))
    for problem in reader.audit(summaries):
        folder = problem.where.partition("/")[0]
        found.append(Finding(folder if folder in key_of else None, problem))
    return len(summaries), found
