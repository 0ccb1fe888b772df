"""Rewrites the tables in these pages that come from the code. `make docs` runs it."""

import re
from pathlib import Path

import click

from slowtui.store.catalog.fields import FIELDS
from slowtui.store.catalog.filters import EXAMPLES
from slowtui.store.catalog.schema import PUBLIC_TABLES, described
from slowtui.store.questions import QUESTIONS
from slowtui.store.questions.question import find_question
from slowtui.tui.cli.main import slowtui
from slowtui.tui.keys import KEYMAP

SOURCE_OPTIONS = ("--db", "--demo", "--mapping")


def table(headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(
        f"| {' | '.join(cell.replace('|', r'&#124;') for cell in row)} |" for row in lines
    )


def keys():
    def rows(group):
        return [
            (" ".join(f"`{name}`" for name in key.shown.split()), key.help, f"`{key.action}`")
            for key in group
        ]

    return "\n\n".join(
        table([title, "Action", "Name"], rows(group)) for title, group in KEYMAP.groups.items()
    )


def filters():
    return table(["Term", "Meaning"], [(f"`{term}`", text) for term, text in EXAMPLES.items()])


def commands():
    rows = []
    for name in slowtui.list_commands(context := click.Context(slowtui)):
        command = slowtui.get_command(context, name)
        arguments = [
            p.make_metavar(context) for p in command.params if isinstance(p, click.Argument)
        ]
        options = [p.opts[0] for p in command.params if isinstance(p, click.Option)]
        options = [f"`{option}`" for option in options if option not in SOURCE_OPTIONS]
        usage = f"`{' '.join([name, *arguments])}`"
        rows.append((usage, " ".join(options), command.get_short_help_str(100)))
    return table(["Command", "Options", "Does"], rows)


def sql_tables():
    def listed(name):
        rows = [(f"`{r['column']}`", r["meaning"]) for r in described() if r["table"] == name]
        return table(["Column", "Meaning"], rows)

    return "\n\n".join(
        f"### {name}\n\n{each.meaning}.\n\n{listed(name)}" for name, each in PUBLIC_TABLES.items()
    )


def fields():
    def row(field):
        names = " ".join(f"`{name}`" for name in field.names)
        return names, field.type, "✓" * field.always, field.meaning

    return table(["Field", "Type", "Always", "Meaning"], list(map(row, FIELDS.values())))


def questions():
    def row(number, name):
        question = find_question(name)
        anchor = re.sub(r"[^\w ]", "", question.title.lower()).replace(" ", "-")
        views = "; ".join(f"`{view.name}`: {view.help}" for view in question.views)
        return f"[{question.title}](#{anchor})", f"`E {number}`", f"`{name}`", views

    rows = [row(number, name) for number, name in enumerate(QUESTIONS, 1)]
    return table(["Question", "Keys", "Command", "Views"], rows)


def regenerated(page):
    tables = {"keys": keys, "filters": filters, "commands": commands}
    tables |= {"sql": sql_tables, "fields": fields, "questions": questions}
    block = r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)"
    return re.sub(block, lambda m: f"{m[1]}{tables[m[2]]()}\n{m[3]}", page, flags=re.S)


if __name__ == "__main__":
    for path in Path(__file__).parent.glob("*.md"):
        path.write_text(regenerated(path.read_text("utf-8")), "utf-8")
