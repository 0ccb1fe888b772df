"""Runs whose texts try what a report makes of them."""

from tests.builders import fair

RICH = """# Costs

| Item | Price |
|---|--:|
| **Hall** | `2*3` |

1. First
   - nested, and *stressed*

~~~python
if a < b:
    print("`**<x>**`")
~~~
"""
MARKUP = (
    '<script>document.title="ran"</script><img src=dot.png onerror="document.title=1">'
    '</style></title></pre></svg><style>*{display:none}</style>" onclick="x" [a](dot.png) '
    "![i](dot.png) {{ 7*7 }} &lt; \x1b[2J\u202e"
)
SHOWN = MARKUP.replace("\x1b", "^[").replace("\u202e", "<U+202E>")


def rich():
    run = fair()
    run.votes[0]["justification"] = RICH
    run.task["evaluation_summary"] = "Won on the music."
    run.proposal(2, 2)["proposal_content"]["notes"] = "Ask the vicar first."
    run.proposal(1, 0)["proposal_content"]["notes"] = "Cakes may run out."
    return run


def marked_up(day=0):
    """Markup in every kind of place: names, keys, cells, steps, code and raw text."""
    run = fair(MARKUP, f"{day} {MARKUP}", day)
    text = f"{MARKUP}\n\n| a |\n|---|\n| {MARKUP} |\n\n```{MARKUP}\n{MARKUP}\n```\n"
    run.task |= {"status": MARKUP, MARKUP: text}
    for proposal in run.proposals:
        proposal["llm_used"]["model"] += MARKUP
        proposal["raw_llm_prompt_text"] = text
    run.votes[0]["justification"] = text + f"```html\n{MARKUP}\n```"
    run.plan["steps"][0] |= {"title": MARKUP, "description": f"{day} {text}"}
    run.analyses[0]["content"] = {MARKUP: text, "rows": [{MARKUP: MARKUP}], "list": [MARKUP]}
    return run
