"""slowtui init-db"""

from pathlib import Path

import click

from slowtui.store.backends.source import Source
from slowtui.tui.cli import output
from slowtui.tui.cli.arguments import PATH


@click.command("init-db")
@click.argument("file", type=PATH)
def init_db(file: Path) -> None:
    """Create the tables in the new database that FILE names."""
    Source.at(file, is_database=True).create_schema()
    output.tell("Created the tables.")
