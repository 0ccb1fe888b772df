import re
from pathlib import Path

import pytest

from docs.generate import regenerated

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "bench/README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_tables_match_the_code_and_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    assert regenerated(text) == text, "run `make docs`"
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        linked = (page.parent / target if target else page).read_text("utf-8", "replace")
        headings = re.findall(r"^#+ (.*)", linked, re.M)
        assert anchor in [
            "",
            *(re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings),
        ]
