"""The parser that the terminal and reports share, seen through its HTML."""

import html
import re

import pytest

from slowtui.store.output.commonmark import parser


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("a *b* _c_ **d** ***e***", "<em>b</em> <em>c</em> <strong>d</strong> <em><strong>e"),
        ("**Note:** (*so*), **$5** or **$6**.", "(<em>so</em>), <strong>$5</strong> or <strong>"),
        ("棚は**「頑丈」**にする", "棚は<strong>「頑丈」</strong>にする"),
        ("**https://example.com/a_b**", "<strong>https://example.com/a_b</strong>"),
        ("|a|\n|-|\n|1|\nSo.", "</table>\n<p>So.</p>"),
        ("3. a\n7. b", '<li value="7">b</li>'),
        ("|a|b|\n|-|-|\n|`x|y`|$|z|$|", "<td><code>x|y</code></td>\n<td>$|z|$</td>"),
        ("|a|b|\n|-|-|\n|1|2|3|", "<td>1</td>\n<td>2|3</td>"),
        ("|a|b|\n|-|-|\n|$5|6$|", "<td>$5</td>\n<td>6$</td>"),
    ],
)
def test_formatting_is_recognised(text, markup):
    assert markup in parser().render(text)


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) ![b](http://example.com/b.png) <http://example.com>",
        "[a]: http://example.com",
        "&#x202e; &amp; \\* \\_",
        "x\n=\ny",
    ],
)
def test_text_opens_no_tag_of_its_own(text):
    page = parser().render(text)
    assert set(re.findall(r"<(\w+)", page)) <= {"p", "br"}
    assert html.unescape(re.sub(r"<[^>]*>", "", page)).strip() == text


def test_text_nested_beyond_reason_is_still_there():
    assert "needle" in parser().render("> - " * 300 + "needle")
