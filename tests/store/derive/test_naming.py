"""Ids in a model's text read as names."""

from slowtui.store.derive.tally import with_names
from tests.builders import fair


def test_an_id_or_its_start_becomes_a_name_and_all_else_stays():
    stored = fair()
    known, other = stored.proposal(2, 1)["proposal_id"], fair("Other").proposals[0]["proposal_id"]
    text = f"{known.upper()}, 提案{known}は ({known[:8]}), {other}, 12345678, deadbeef"
    assert with_names(stored.read(), text) == (
        f"agent 2, round 1, 提案agent 2, round 1は (agent 2, round 1), {other}, 12345678, deadbeef"
    )
