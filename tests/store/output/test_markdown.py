"""The Markdown report, as a viewer that allows HTML, links and images would draw it."""

import re
from html import unescape

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from slowtui.store.output import blocks as doc
from slowtui.store.output import html
from slowtui.store.output.blocks import Toned, Written
from slowtui.store.output.markdown import as_markdown
from tests.builders import fair
from tests.store.output.traces import rich

VIEWER = MarkdownIt("gfm-like")
VIEWER.linkify.set({"fuzzy_link": False})  # as on GitHub, a bare domain is no link
HARMLESS = {
    *("p", "br", "hr", "em", "strong", "s", "code", "pre", "ul", "ol", "li", "blockquote"),
    *("table", "thead", "tbody", "tr", "th", "td", "h1", "h2", "h3", "h4", "h5", "h6"),
}
PIECES = [
    *("`", "``", "```", "~~~", "\n", "\n\n", " ", "    ", "*", "**", "_", "\\", "|", "# ", "> "),
    *("- ", "1. ", "7) ", "\n|---|---|\n", "$", "$$", "&lt;", "word", "mermaid", "\t", "\r"),
    *("<b>", "<img src=x>", "[a](x)", "![a](x)", "[a]: x", "http://x.example", "bob@x.example"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def report(cli, tmp_path, *words):
    cli(*words, "-o", "report.md")
    return (tmp_path / "report.md").read_text()


def test_a_models_tables_lists_and_code_stay_what_they_are(cli, folder, tmp_path):
    html = VIEWER.render(report(cli, tmp_path, "export", folder(run := rich()), run.id))
    assert "<td><strong>Hall</strong></td>" in html
    assert '<td style="text-align:right"><code>2*3</code></td>' in html
    assert "<li>nested, and <em>stressed</em></li>" in html
    assert '"language-python">if a < b:\n    print("`**<x>**`")\n</code>' in unescape(html)
    assert "<h5>Costs</h5>" in html


def test_notes_and_the_evaluation_are_kept(cli, folder, tmp_path):
    text = report(cli, tmp_path, "export", folder(run := rich()), run.id)
    assert "## Evaluation\n\nWon on the music." in text
    assert "### Notes\n\nAsk the vicar first." in text
    assert "Cakes may run out." in text


def test_show_and_the_report_have_the_same_parts(cli, folder, tmp_path):
    text = report(cli, tmp_path, "export", root := folder(run := rich()), run.id)
    headings = re.findall(r"^## (.*)", text, re.MULTILINE)
    assert len(headings) == 8
    assert [row for row in cli("show", root, run.id).out.split("\n") if row in headings] == headings


def test_a_comparison_strikes_out_what_was_dropped(cli, folder, tmp_path):
    one, other = fair(), fair(day=1)
    other.plan["steps"][1]["description"] = "Sign the rental contract and pay the balance."
    html = VIEWER.render(report(cli, tmp_path, "diff", folder(one, other), one.id, other.id))
    assert "pay the <s>deposit</s>." in html
    assert "pay the <strong>balance</strong>." in html


def test_whatever_github_takes_for_a_mail_address_becomes_code():
    text = as_markdown([doc.Prose("bob@x.example, mailto:@x.example")])
    assert text == "`bob@x.example`, mailto:`@x.example`\n"


@given(texts, texts)
@example("``a`<b>``bob@x.example", "")
@example("- a\n\n  7) ```\n     <b>\n     ```", "")
@example("```mermaid\nclick a href\n```", "a|b\n|---|---|\n`<b>|`|`\\|<b>`")
@example("http:", "//x.example")
def test_no_text_can_make_a_tag_link_image_or_diagram(one, other):
    phrases = [Written(one), Written(other), [one, other], [Toned(one, "added"), other]]
    blocks = [
        *(doc.Prose(text, formatted) for text in (one, other) for formatted in (True, False)),
        doc.Titled(one, [], other, 1),
        doc.Bullets(phrases),
        doc.Fields([(one, phrase) for phrase in phrases]),
        *doc.table([one, other], [[phrase, phrase] for phrase in phrases]),
        *(doc.Paragraph(phrase) for phrase in phrases),
    ]
    html = VIEWER.render(as_markdown(blocks))
    assert set(re.findall(r"<(\w+)", html)) <= HARMLESS
    assert "language-mermaid" not in html


@given(texts)
def test_markdown_and_html_show_the_same_characters(text):
    def characters(html):
        """A viewer may leave the stars of emphasis standing."""
        return re.sub(r"[\s*]", "", unescape(re.sub("<[^>]*>", "", html)))

    markdown = as_markdown([doc.Prose(text)])
    assert characters(VIEWER.render(markdown)) == characters(str(html.prose(text)))
