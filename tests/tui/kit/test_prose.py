import pytest

from slowtui.tui.kit import styles
from slowtui.tui.kit.prose import literal, prose, with_mark
from slowtui.tui.kit.text import in_full


def rows_of(draw, text, phrase, width=30):
    start = text.rindex(phrase)
    return list(in_full(with_mark(draw, text, (start, start + len(phrase)), width)))


def highlighted(rows):
    marks = ((row, span) for row in rows for span in row.spans if span.style == styles.MARKED)
    return " ".join(row.plain[span.start : span.end] for row, span in marks)


@pytest.mark.parametrize("draw", [prose, literal])
@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("Not 18 hens, but **18** eggs.", "18"),
        ("So $\\boxed{18}$.", "18"),
        ("- one\n- (B) two", "B"),
        ("```python\nanswer = 18\n```", "18"),
        ("| a | b |\n|---|---|\n| 1 | 18 |", "18"),
        ("It is *surely* the level of rivalry among firms.", "level of rivalry among"),
        ("A *long* line of thought.\n\n" * 500 + "So 18.", "18"),
        ("\x1b[0m\r\n\N{INVISIBLE SEPARATOR}Then\t18", "18"),
    ],
    ids=lambda value: value[:12],
)
def test_a_mark_highlights_its_words_and_changes_no_other(draw, text, phrase):
    rows = rows_of(draw, text, phrase)
    assert highlighted(rows) == phrase
    assert sum(row.plain.endswith(" ◀") for row in rows) == 1
    assert max(row.cell_len for row in rows) <= 30
    plain = in_full(draw(text.replace("\N{INVISIBLE SEPARATOR}", ""), 28))
    assert [row.plain.removesuffix(" ◀") for row in rows] == [row.plain for row in plain]
