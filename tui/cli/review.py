"""slowtui review"""

import click

from slowtui.store.backends.source import Source
from slowtui.store.model.review import RATINGS
from slowtui.store.reviews import file
from slowtui.store.reviews.file import Edit, parse_tags
from slowtui.store.sources.store import Store
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import (
    SOURCE,
    SourceCommand,
    json_option,
    reviews_file,
    reviews_option,
)
from slowtui.tui.kit.text import facts
from slowtui.tui.render.review import review_facts


def _tags(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    if not all(parse_tags([text]) for text in given):
        raise click.BadParameter("A tag cannot be empty.")
    return parse_tags(given)


@click.command(cls=SourceCommand)
@click.argument("source", type=SOURCE)
@click.argument("task")
@click.option("--rating", type=click.IntRange(RATINGS[0], RATINGS[-1]), metavar="1-5", help="Rate.")
@click.option("--unrate", is_flag=True, help="Remove the rating.")
@click.option("--tag", multiple=True, callback=_tags, metavar="T", help="Add a tag. Repeatable.")
@click.option("--untag", multiple=True, callback=_tags, metavar="T", help="Remove a tag.")
@click.option("--note", metavar="TEXT", help="Replace the note. An empty one removes it.")
@json_option
@reviews_option
def review(
    source: Source,
    task: str,
    rating: int | None,
    unrate: bool,
    tag: tuple[str, ...],
    untag: tuple[str, ...],
    note: str | None,
    as_json: bool,
) -> None:
    """Rate, tag or annotate a task, and print its review.

    Reviews are kept by task id in your data folder, and never in the source.

    \b
    Examples:
      slowtui review runs/ 8c6a --rating 4 --tag thorough --note 'No rollback step.'
      slowtui ls runs/ --filter 'rating>=4 -tag:verbose'
    """
    if rating and unrate:
        raise click.UsageError("Choose one of --rating and --unrate.")
    store = Store([source], reviews_file=reviews_file())
    task_id = store.find_summary(task).task_id
    edit = Edit(rating=rating, unrate=unrate, tag=tag, untag=untag, note=note)
    if edit != Edit():
        store.reviews.save(edit, [task_id]).result()
    store.reviews.require_readable()
    saved = store.reviews.of(task_id)
    if as_json:
        output.print_json({"task_id": task_id} | file.as_json(saved))
    else:
        pairs = review_facts(saved) or [("review", "none yet")]
        output.print_lines(facts([("task", task_id), *pairs], output.page_width()))
