"""The key map and the code that acts on it must name the same actions."""

import ast
import re
from pathlib import Path

import pytest

from slowtui import store, tui
from slowtui.store.questions import QUESTIONS
from slowtui.store.questions.question import find_question
from slowtui.tui.keys import KEYMAP, Action
from slowtui.tui.kit.keymap import Basic, Move, TabKey


def test_every_action_has_a_key():
    assert set(KEYMAP.bindings) == {*Move, *Basic, *TabKey, *Action}


def test_a_key_means_one_thing():
    keys = [key for binding in KEYMAP.bindings.values() for key in binding.keys.split()]
    assert len(keys) == len(set(keys))


def test_every_handler_is_for_an_action_and_every_action_has_a_handler():
    code = "".join(path.read_text("utf-8") for path in Path(tui.__file__).parent.rglob("*.py"))
    handled = set(re.findall(r"def do_(\w+)", code))
    # The experiment screen gives a handler to each option of a question that names an action.
    options = [option for name in QUESTIONS for option in find_question(name).options]
    handled |= {option.key for option in options if option.key}
    assert handled == set(KEYMAP.bindings) - set(TabKey)


NAMED_KEY = r"\b(Esc|Enter|Backspace|Space|Shift\+\w+|[Cc]trl[+-]\w|PgUp|PgDn)\b|\bTab [a-z]+s\b"
CHARACTER = r"[b-zB-HJ-Z!?/:\[\]]"
SPELT_OUT = re.compile(
    rf"{NAMED_KEY}|\b[Pp]ress \S[ .,]"
    rf"|([.:,;] |^ |^(?!: )){CHARACTER} "
    r"((?!problems|notes|rows)[a-z]+s\b|(and|or|then) \S |in the |to )"
)
# These define the keys' names, or hold queries, or are the demo's prose.
NOT_MESSAGES = re.compile(r"/(keys|keymap|input_line|keyboard)\.py|/(demo|sql|postgres)/")


@pytest.mark.parametrize(
    "text",
    [
        "This is the help. Esc goes back.",
        "Not recorded. v shows the stored JSON.",
        " v looks through the raw exchanges too.",
        "Lines are not wrapped: h and l scroll sideways.",
        "If it is not there, x in the raw view saves a file.",
        "This record could not be read. ! shows why.",
        "Press 4 for the majority.",
    ],
)
def test_a_key_that_is_spelt_out_is_recognised(text):
    assert SPELT_OUT.search(text)


def test_no_message_spells_out_a_key_that_the_user_may_have_changed():
    paths = [
        path for package in (tui, store) for path in Path(package.__file__).parent.rglob("*.py")
    ]
    found = []
    for path in paths:
        if not NOT_MESSAGES.search(path.as_posix()):
            nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            constants = [n for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
            found += [(path.name, n.value) for n in constants if SPELT_OUT.search(str(n.value))]
    assert found == []
