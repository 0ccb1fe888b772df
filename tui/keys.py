"""Every key, once. Dispatch, the footer, help, the palette and docs/keys.md all read this table.

An action `x` is done by the first of the active pane, the screen and the app to have `do_x`.
"""

from typing import NamedTuple


class Key(NamedTuple):
    action: str
    keys: tuple[str, ...]
    help: str

    @property
    def shown(self) -> str:
        return " ".join(_NAMES.get(key, key) for key in self.keys)


def _key(action: str, keys: str, help: str) -> Key:
    return Key(action, tuple(keys.split()), help)


GROUPS = {
    "Move": [
        _key("down", "j down", "Down"),
        _key("up", "k up", "Up"),
        _key("left", "h left", "Left"),
        _key("right", "l right", "Right"),
        _key("top", "g home", "To the top"),
        _key("bottom", "G end", "To the bottom"),
        _key("page_down", "pagedown", "A page down"),
        _key("page_up", "pageup", "A page up"),
        _key("half_down", "ctrl+d", "Half a page down"),
        _key("half_up", "ctrl+u", "Half a page up"),
    ],
    "Go": [
        _key("open", "enter", "Open, or follow a reference"),
        _key("back", "escape backspace", "Back to where you were"),
        _key("next_pane", "tab", "Next pane"),
        _key("previous_pane", "shift+tab", "Previous pane"),
        _key("task_tab", "1", "Task tab: what was asked, and what came of it"),
        _key("rounds_tab", "2", "Rounds tab: who proposed what"),
        _key("votes_tab", "3", "Votes tab: why it won"),
        _key("plan_tab", "4", "Plan tab: the result"),
        _key("analysis_tab", "5", "Analysis tab: what the analyst said"),
        _key("calls_tab", "6", "Calls tab: where time and money went"),
        _key("previous", "[ ,", "Previous round, analysis or exchange"),
        _key("next", "] .", "Next round, analysis or exchange"),
        _key("next_task", "J", "Next task, keeping the tab"),
        _key("previous_task", "K", "Previous task, keeping the tab"),
        _key("winner", "W", "Go to the winner"),
    ],
    "Find and compare": [
        _key("find", "/", "Filter the tasks, or find in this screen"),
        _key("find_next", "n", "Next match"),
        _key("find_previous", "N", "Previous match"),
        _key("search", "ctrl+f", "Search all tasks"),
        _key("sort", "s", "Sort"),
        _key("group", "F", "Group by configuration, prompt or model; subtotal calls"),
        _key("mark", "space", "Mark a task or a proposal"),
        _key("diff", "d", "Diff against the previous round, or compare what is marked"),
        _key("lineage", "L", "Lineage of a step"),
    ],
    "View": [
        _key("raw", "r", "Raw exchange"),
        _key("view", "v", "Other view"),
        _key("format", "m", "Literal or formatted text"),
        _key("wrap", "w", "Wrap long lines"),
        _key("zoom", "z", "Zoom the pane"),
        _key("theme", "T", "Light or dark theme"),
    ],
    "Take away": [
        _key("copy", "y", "Copy: then y item, p prompt, r response, b both, j JSON, i id, l link"),
        _key("pager", "o", "Open in $PAGER"),
        _key("save", "x", "Export the task, or save the raw text to a file"),
    ],
    "App": [
        _key("problems", "!", "Problems"),
        _key("reload", "R", "Reload"),
        _key("palette", ":", "Command palette"),
        _key("help", "?", "Help"),
        _key("suspend", "ctrl+z", "Suspend to the shell"),
        _key("quit", "q ctrl+c", "Quit"),
    ],
}
KEYS = {key.action: key for group in GROUPS.values() for key in group}
ACTIONS = {name: key.action for key in KEYS.values() for name in key.keys}

_NAMES = {
    "down": "↓",
    "up": "↑",
    "left": "←",
    "right": "→",
    "home": "Home",
    "end": "End",
    "pagedown": "PgDn",
    "pageup": "PgUp",
    "enter": "Enter",
    "escape": "Esc",
    "backspace": "Backspace",
    "tab": "Tab",
    "shift+tab": "Shift+Tab",
    "space": "Space",
}


def hint_key(action: str) -> str:
    """The shortest way to write an action's key, for the footer."""
    first = KEYS[action].keys[0]
    together = {"next": "[ ]", "task_tab": "1-6"}
    return together.get(action) or _NAMES.get(first, first).replace("ctrl+", "^")
