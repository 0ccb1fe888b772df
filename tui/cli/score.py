"""slowtui score"""

from pathlib import Path

import click

from slowtui.store.backends.source import Source
from slowtui.store.base.text import plural
from slowtui.store.catalog.filters import Filter
from slowtui.store.model.summary import Summary
from slowtui.store.scoring.results import open_results
from slowtui.store.scoring.scorer import Scorer, has_outcome, score_tasks
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import (
    PATH,
    SourceCommand,
    filter_option,
    prices_option,
    sources_argument,
)
from slowtui.tui.cli.reading import opened, read_with_progress
from slowtui.tui.kit import styles

_COMMAND = "slowtui.score.command"


class ScoreCommand(SourceCommand):
    """All that follows `--` is the user's command, word for word."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta[_COMMAND] = args[split + 1 :]
        return super().parse_args(ctx, args[:split])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "-- COMMAND..."]


@click.command(cls=ScoreCommand)
@sources_argument
@click.option("-o", "--output", "path", type=PATH, required=True, help="A .csv or .jsonl file.")
@filter_option
@click.option("--jobs", type=click.IntRange(1, 256), default=1, help="Commands to run at once.")
@click.option("--limit", type=click.IntRange(1), help="Try at most this many more tasks.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=300,
    show_default=True,
    help="The seconds that one task may take.",
)
@click.option(
    "--outcome-only",
    is_flag=True,
    help="Give it just the prompt and the plan or final answer, without the rounds and votes.",
)
@click.option("--unblinded", is_flag=True, help="Show it labels, models, costs and the analysis.")
@click.option("--unmasked", is_flag=True, help="Leave credentials as they are stored.")
@prices_option
@click.pass_context
def score(
    ctx: click.Context,
    sources: tuple[Source, ...],
    path: Path,
    where: Filter,
    jobs: int,
    limit: int | None,
    timeout: float,
    outcome_only: bool,
    unblinded: bool,
    unmasked: bool,
    prices: Path | None,
) -> None:
    """Have your own command score each task, for --join.

    The command gets a whole task as Markdown on its standard input, blinded and with credentials
    masked. To judge the plan or the final answer, give --outcome-only: a larger council's task
    is longer. The keys of a JSON object that it prints are columns, and any other output is the
    column `value`. Run it again to go on: no task is scored twice.

    \b
    Example:
      slowtui score runs/ -o grades.csv --outcome-only -- llm -s 'Rate the plan: say 1 to 10.'
    """
    if not ctx.meta[_COMMAND]:
        raise click.UsageError("Give the command that scores a task, after --.")
    scorer = Scorer(
        ctx.meta[_COMMAND],
        timeout,
        blind=not unblinded,
        masked=not unmasked,
        outcome_only=outcome_only,
    )
    scored: list[Summary] = []
    failed: list[Summary] = []
    with opened(sources, prices) as store, open_results(sources, path, scorer.name) as results:
        found, earlier = read_with_progress(store, where=where), results.task_ids
        unscored = [task.summary for task in found if task.summary.task_id not in earlier]
        ended = [task for task in unscored if task.state != "unfinished"]
        due = [task for task in ended if not outcome_only or has_outcome(store, task)]
        chosen = due[:limit]
        try:
            with output.progress_bar("Scoring") as progress:

                def done(task: Summary, failure: str) -> None:
                    (failed if failure else scored).append(task)
                    if failure:
                        output.tell((f"Failed {task.task_id[:8]}: ", styles.BAD), failure)
                    progress(len(scored) + len(failed), len(chosen))

                progress(0, len(chosen))
                score_tasks(store, chosen, scorer, results, jobs, done)
        finally:
            untried = len(due) - len(scored) - len(failed)
            counts = {
                "scored earlier": len(found) - len(unscored),
                "failed": len(failed),
                "with no outcome to score": len(ended) - len(due),
                "not tried": untried,
                "unfinished, and left for later": len(unscored) - len(ended),
            }
            others = "".join(f"; {count:,} {what}" for what, count in counts.items() if count)
            output.tell(f"Scored {plural(len(scored), 'task')} into {path}{others}.")
            if untried:
                saved = plural(len(results.task_ids), "score")
                output.tell(f"Saved so far: {saved}. The same command resumes from there.")
    ctx.exit(1 if failed else 0)
