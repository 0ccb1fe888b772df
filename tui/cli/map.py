"""slowtui map"""

from pathlib import Path

import click

from slowtui.store.transfer.drafting import read_log
from slowtui.tui.cli.arguments import PATH


@click.command()
@click.argument("file", type=PATH)
def map(file: Path) -> None:
    """Draft a mapping for any council's log, in JSON, JSON Lines or CSV.

    The draft is a guess: check it against its comments. Saved beside NAME.json as
    NAME.mapping.toml, it opens that file, and as mapping.toml the whole folder.

    \b
    Example:
      slowtui map debates.jsonl > debates.mapping.toml
    """
    click.echo(read_log(file.expanduser()).draft(), nl=False)
