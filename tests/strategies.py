"""Seeded random traces: sound ones with odd values, and spoiled ones."""

import copy

from hypothesis import strategies as st

from slowtui.store.formats.slow_thinker.stored import ID_FIELDS
from tests.builders import fair

NASTY = [
    "[/INST] list[int] [@click=app.quit]x[/]",
    "\x1b]52;c;aGk=\x1b\\ \x9b2J \x00 \u202e",
    "half \ud83d",
    "=1+1 %s %(x)s '; --",
    "日本語 👩‍👩‍👧 e\u0301\t\r\n",
    "../../up",
    "2026-01-15 09:00:00",
    "9999-12-31T23:59:59-23:00",
    "",
    " ",
]
texts = st.sampled_from(NASTY) | st.text(max_size=30)


def json_values(*, nan):
    numbers = st.integers(-(10**20), 10**20) | st.floats(allow_nan=nan, allow_infinity=nan)
    return st.recursive(
        st.none() | st.booleans() | numbers | texts,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
        max_leaves=6,
    )


def _places(value):
    """Every container and key within a value."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


@st.composite
def spoiled_runs(draw, *, nan=True):
    """A sound run with up to four fields, anywhere, removed or replaced by anything."""
    run = fair()
    run.prompt_name, run.configuration_name = run.task["prompt_key"], run.task["configuration_key"]
    for _ in range(draw(st.integers(1, 4))):
        if places := list(_places(getattr(run, draw(st.sampled_from(list(ID_FIELDS)))))):
            container, key = draw(st.sampled_from(places))
            if draw(st.integers(0, 4)) == 0:
                del container[key]
            else:
                container[key] = draw(json_values(nan=nan))
    return run


@st.composite
def unusual_runs(draw):
    """Undamaged, but with unknown fields, nulls, odd text, and times and ids in other spellings."""
    run = fair(draw(st.uuids().map(str)), draw(st.uuids().map(str)))
    for record in [record for part in ID_FIELDS for record in run.records(part)]:
        if draw(st.booleans()):
            name = draw(
                st.sampled_from(["note", "slowtui_extra", "stored", "a b%", "final_output"])
            )
            record[name] = copy.deepcopy(draw(json_values(nan=False)))
    vote, proposal = run.votes[0], run.proposals[0]
    vote["justification"], proposal["raw_llm_response_text"] = draw(texts), draw(texts)
    vote["voted_proposal_id"] = draw(st.none() | texts | st.just(vote["voted_proposal_id"].upper()))
    zones = st.sampled_from(["", "Z", "+05:30", ".120000+00:00"])
    proposal["timestamp"] = "2026-01-15T09:00:10" + draw(zones)
    run.task["created_at"] = "2026-01-15 09:00:00" + draw(zones)
    for record in (vote, proposal, run.plan):
        if draw(st.booleans()):
            del record["task_id"]
    return run
