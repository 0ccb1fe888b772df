"""What the import contracts in pyproject.toml cannot see."""

import ast
from pathlib import Path

from slowtui import store, tui

STORED_NAMES = {
    *("proposing_agent_id", "voting_agent_id", "voted_proposal_id", "round_number"),
    *("proposal_content", "source_proposal_ids", "selection_metadata", "winning_proposal_id"),
    *("llm_used", "llm_call_info", "llm_calls", "raw_llm_prompt_text", "raw_llm_response_text"),
    *("initial_prompt", "input_elements", "final_output", "evaluation_summary"),
    *("stage1", "stage2", "parsed_ranking", "globalMemory", "votesEachTurn"),
}
# These read or write stored records, and so must know their names.
BELOW_THE_MODEL = {"formats", "backends", "recording", "transfer", "demo"}


def words_in(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        elif isinstance(node, ast.Attribute):
            yield node.attr


def test_no_stored_fields_name_is_used_above_the_formats():
    found = {}
    for package in (Path(store.__file__).parent, Path(tui.__file__).parent):
        for path in package.rglob("*.py"):
            used = STORED_NAMES.intersection(words_in(path))
            if used and path.relative_to(package).parts[0] not in BELOW_THE_MODEL:
                found[str(path)] = used
    assert not found


def test_no_screen_reaches_past_the_store_to_a_source():
    screens = Path(tui.__file__).parent / "screens"
    reached = {"reader", "catalog", "is_database", "_store", "_blocking"}
    assert not {path.name for path in screens.rglob("*.py") if reached & set(words_in(path))}
