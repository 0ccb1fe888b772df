"""The key map and the code that acts on it must name the same actions."""

import re
from pathlib import Path

from slowtui import tui
from slowtui.tui.keys import KEYMAP, Action
from slowtui.tui.kit.keymap import Basic, Move, TabKey


def test_every_action_has_a_key():
    assert set(KEYMAP.bindings) == {*Move, *Basic, *TabKey, *Action}


def test_a_key_means_one_thing():
    keys = [key for binding in KEYMAP.bindings.values() for key in binding.keys.split()]
    assert len(keys) == len(set(keys))


def test_every_handler_is_for_an_action_and_every_action_has_a_handler():
    code = "".join(path.read_text("utf-8") for path in Path(tui.__file__).parent.rglob("*.py"))
    assert set(re.findall(r"def do_(\w+)", code)) == set(KEYMAP.bindings) - set(TabKey)
