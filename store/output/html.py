"""Blocks as one page that needs nothing else. The markup and the style are in `templates/`.

Jinja escapes every value. Should any markup get through all the same, the page's own policy lets
it run no script, load nothing, and apply no style but the one sheet that it names by its hash.
"""

from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from importlib import metadata, resources
from math import dist
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markdown_it.token import Token
from markupsafe import Markup
from pygments import lexers, token
from pygments.lexer import Lexer
from pygments.util import ClassNotFound

from slowtui.store.base.short_names import ShortNames
from slowtui.store.base.text import visible
from slowtui.store.model.agent import Agent
from slowtui.store.output import blocks as doc
from slowtui.store.output import graph_drawing
from slowtui.store.output.blocks import Grid, Plot, in_order, parts_of
from slowtui.store.output.changes import spelled_out
from slowtui.store.output.commonmark import parser
from slowtui.store.output.escaping import LONGEST_FORMATTED

_LONGEST_COLOURED = 20_000  # characters
_CLASSES = (
    (token.Comment, "comment"),
    (token.Keyword, "keyword"),
    (token.Name.Tag, "name"),
    (token.Name.Function, "name"),
    (token.String, "string"),
    (token.Number, "number"),
    (token.Generic.Inserted, "good"),
    (token.Generic.Deleted, "bad"),
)


def prose(text: str) -> Markup:
    markdown = parser()
    tokens = markdown.parse(visible(text))
    for each in tokens:
        _fit_the_page(each)
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))


def inline(text: str) -> Markup:
    return Markup(parser().renderInline(visible(text)))


def _fit_the_page(each: Token) -> None:
    """The text's headings go below the page's own, and the page's policy forbids `style`."""
    if each.type in ("heading_open", "heading_close"):
        each.tag = "h5" if each.tag in ("h1", "h2") else "h6"
    elif style := each.attrs.pop("style", None):
        each.attrSet("class", str(style).removeprefix("text-align:"))
    elif each.type == "fence":
        each.type, each.content = "html_block", _code(each.content, each.info.strip())


def _code(code: str, language: str) -> Markup:
    """Pygments only says where the colours go: the text is never its own."""
    lexer = _lexer(language.lower()) if len(code) <= _LONGEST_COLOURED else None
    tokens = list(lexer.get_tokens_unprocessed(code)) if lexer else []
    if "".join(text for _, _, text in tokens) != code:
        tokens = [(0, token.Text, code)]
    pieces = []
    for _, kind, text in tokens:
        name = next((name for parent, name in _CLASSES if kind in parent), "")
        pieces.append(Markup('<span class="{}">{}</span>').format(name, text) if name else text)
    label = Markup('<span class="language">{}</span>').format(language) if language else ""
    return Markup("<pre>{}<code>{}</code></pre>\n").format(label, Markup().join(pieces))


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        return lexers.get_lexer_by_name(language)
    except ClassNotFound:
        return None


_AGENT_COLOURS = 7
_LABEL_SIZE = 16  # pixels
_LONGEST_LABEL = 28  # characters


@dataclass
class _Report:
    title: doc.Title
    opening: list[doc.Block] = field(default_factory=list)
    sections: list[doc.Titled] = field(default_factory=list)


def as_html(blocks: Iterable[doc.Block]) -> str:
    """The first block is a title. What comes before any heading stands in a box below it."""
    style = (resources.files(__package__) / "templates" / "page.css").read_text("utf-8")
    return template("page.html").render(
        reports=_reports(blocks),
        style=Markup(style),
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
        version=metadata.version("slowtui"),
    )


def _reports(blocks: Iterable[doc.Block]) -> list[_Report]:
    reports: list[_Report] = []
    for block in blocks:
        if isinstance(block, doc.Title):
            reports.append(_Report(block))
        elif isinstance(block, doc.Titled):
            reports[-1].sections.append(block)
        elif reports[-1].sections:
            last = reports[-1].sections.pop()
            reports[-1].sections.append(replace(last, blocks=[*last.blocks, block]))
        else:
            reports[-1].opening.append(block)
    return reports


@cache
def template(name: str) -> Template:
    """One of `templates/`, in which every value is escaped."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "kind": lambda value: type(value).__name__,
        "parts": parts_of,
        "in_order": in_order,
        "text": doc.text_of,
        "prose": prose,
        "inline": inline,
        "spelled_out": spelled_out,
        "colour": _colour,
        "percent": lambda share: f"{min(max(share, 0), 1):.1%}",
        "short_labels": _short_labels,
        "spots": _spots,
    }
    environment.globals |= {"graphs": graph_drawing, "longest_formatted": LONGEST_FORMATTED}
    return environment.get_template(name)


def _shown(value: Any) -> Any:
    """Control codes and bidi overrides become marks, as they do in the terminal."""
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _colour(agent: Agent | None) -> str:
    return "" if agent is None else f"agent-{agent.colour_number % _AGENT_COLOURS}"


def _spots(plot: Plot, width: int, height: int) -> list[tuple[int, int, list[str]]]:
    """Each point in pixels, with labels. Those that would cover each other go with the first."""
    spots: list[tuple[int, int, list[str]]] = []
    for point in plot.points:
        x, y = round(plot.x.share(point.x) * width), round(plot.y.share(point.y) * height)
        near = [labels for *at, labels in spots if labels and dist(at, (x, y)) < _LABEL_SIZE]
        if near:
            near[0].append(point.label)
        spots.append((x, y, [] if near else [point.label]))
    return spots


def _short_labels(grid: Grid) -> dict[str, str]:
    """The short form of each long name that has no spaces, and so cannot wrap."""
    labels = {
        cell.text
        for row in grid.rows
        for cell, column in zip(row.cells, grid.columns, strict=False)
        if column.is_name and isinstance(cell.text, str) and " " not in cell.text
    }
    among = ShortNames(labels)
    long = (label for label in labels if len(label) > _LONGEST_LABEL)
    return {label: among.shorten(label, _LONGEST_LABEL) for label in long}
