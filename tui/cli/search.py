"""slowtui search"""

import click

from slowtui.store.backends.source import Source
from slowtui.store.base.text import plural
from slowtui.store.catalog.filters import Filter
from slowtui.store.catalog.hits import Hit
from slowtui.store.sources.collection import listed_refs
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import (
    SOURCE,
    SourceCommand,
    filter_option,
    form_options,
)
from slowtui.tui.cli.reading import opened, read_with_progress
from slowtui.tui.render.hit_words import LINE_STYLES, line_parts


@click.command(cls=SourceCommand)
@click.argument("sources", metavar="SOURCE...", type=SOURCE, nargs=-1, required=True)
@click.argument("text")
@click.option("--raw", is_flag=True, help="Look through the raw exchanges too.")
@filter_option
@form_options
def search(
    sources: tuple[Source, ...], text: str, raw: bool, where: Filter, as_json: bool, as_csv: bool
) -> None:
    """Find a phrase in prompts, proposals, justifications and analyses.

    Letter case does not matter, in any script. Between slashes, TEXT is a regular expression, so
    the path /usr/bin/ is written //usr/bin//.

    \b
    Examples:
      slowtui search runs/ 'replication lag' --raw
      slowtui search runs/ '/I (dis)?agree/'
    """
    if not text.strip():
        raise click.BadParameter("Give something to look for.", param_hint="TEXT")
    with opened(sources) as store:
        if where.clauses:
            refs = [task.summary.ref for task in read_with_progress(store, where=where)]
        else:
            refs = listed_refs(store)
        order = {ref: number for number, ref in enumerate(refs)}
        kept: list[Hit] = []
        as_data = as_json or as_csv
        hits = searched = damaged = 0
        # A bar would get between the lines that are being printed.
        with output.progress_bar("Searching", shown=as_data) as progress:
            for found in store.search(list(order), text, raw=raw):
                hits, damaged = hits + len(found.hits), damaged + found.damaged
                progress(searched := searched + found.searched, len(order))
                if as_data:
                    kept += found.hits
                else:
                    output.print_parts(map(line_parts, found.hits), LINE_STYLES)
        rows = [hit.as_json() for hit in sorted(kept, key=lambda hit: order[hit.task])]
        if as_json:
            output.print_json(rows)
        elif as_csv:
            output.print_csv(("task_id", "record_id", "field", "excerpt"), rows)
        elif not hits:
            output.tell(
                "Nothing found.", "" if raw else " --raw looks through the raw exchanges too."
            )
        if damaged:
            output.tell(f"{plural(damaged, 'damaged task')} could be searched only in part.")
