"""Every key, once. Dispatch, the footer, help, the command menu and docs/keys.md read this."""

from enum import StrEnum, auto

from slowtui.tui.kit.keymap import Basic, Binding, Keymap, Move


class Action(StrEnum):
    """What the browser can do, beyond what the toolkit can."""

    TASK_TAB = auto()
    ROUNDS_TAB = auto()
    VOTES_TAB = auto()
    PLAN_TAB = auto()
    ANALYSIS_TAB = auto()
    CALLS_TAB = auto()
    PREVIOUS = auto()
    NEXT = auto()
    NEXT_TASK = auto()
    PREVIOUS_TASK = auto()
    WINNER = auto()
    SORT = auto()
    COLUMNS = auto()
    GROUP = auto()
    MARK = auto()
    DIFF = auto()
    LINEAGE = auto()
    RAW = auto()
    VIEW = auto()
    FORMAT = auto()
    WRAP = auto()
    COPY = auto()
    PAGER = auto()
    SAVE = auto()
    PROBLEMS = auto()


TAB_ACTIONS = (
    Action.TASK_TAB,
    Action.ROUNDS_TAB,
    Action.VOTES_TAB,
    Action.PLAN_TAB,
    Action.ANALYSIS_TAB,
    Action.CALLS_TAB,
)

KEYMAP = Keymap(
    {
        "Move": [
            Binding(Move.DOWN, "j down", "Down"),
            Binding(Move.UP, "k up", "Up"),
            Binding(Move.LEFT, "h left", "Left"),
            Binding(Move.RIGHT, "l right", "Right"),
            Binding(Move.TOP, "g home", "To the top"),
            Binding(Move.BOTTOM, "G end", "To the bottom"),
            Binding(Move.PAGE_DOWN, "pagedown", "A page down"),
            Binding(Move.PAGE_UP, "pageup", "A page up"),
            Binding(Move.HALF_DOWN, "ctrl+d", "Half a page down"),
            Binding(Move.HALF_UP, "ctrl+u", "Half a page up"),
        ],
        "Go": [
            Binding(Basic.OPEN, "enter", "Open, or follow a reference"),
            Binding(Basic.BACK, "escape backspace", "Back to where you were"),
            Binding(Basic.NEXT_PANE, "tab", "Next pane"),
            Binding(Basic.PREVIOUS_PANE, "shift+tab", "Previous pane"),
            Binding(
                Action.TASK_TAB, "1", "Task tab: what was asked, and what came of it", TAB_ACTIONS
            ),
            Binding(Action.ROUNDS_TAB, "2", "Rounds tab: who proposed what"),
            Binding(Action.VOTES_TAB, "3", "Votes tab: why it won"),
            Binding(Action.PLAN_TAB, "4", "Plan or Answer tab: the result"),
            Binding(Action.ANALYSIS_TAB, "5", "Analysis tab: what the analyst said"),
            Binding(Action.CALLS_TAB, "6", "Calls tab: where time and money went"),
            Binding(Action.PREVIOUS, "[ ,", "Previous round, vote, analysis or exchange"),
            Binding(
                Action.NEXT,
                "] .",
                "Next round, vote, analysis or exchange",
                (Action.PREVIOUS, Action.NEXT),
            ),
            Binding(Action.NEXT_TASK, "J", "Next task, keeping the tab"),
            Binding(Action.PREVIOUS_TASK, "K", "Previous task, keeping the tab"),
            Binding(Action.WINNER, "W", "Go to the winner"),
        ],
        "Find and compare": [
            Binding(Basic.FIND, "/", "Filter the tasks, or find in this screen"),
            Binding(Basic.FIND_NEXT, "n", "Next match"),
            Binding(Basic.FIND_PREVIOUS, "N", "Previous match"),
            Binding(Basic.SEARCH, "ctrl+f", "Search all tasks"),
            Binding(Action.SORT, "s", "Sort"),
            Binding(Action.COLUMNS, "c", "Add or remove a column, or choose what to group by"),
            Binding(Action.GROUP, "F", "Group the tasks; subtotal calls"),
            Binding(Action.MARK, "space", "Mark a task or a proposal"),
            Binding(Action.DIFF, "d", "Diff against the previous round, or compare what is marked"),
            Binding(Action.LINEAGE, "L", "Lineage of a step"),
        ],
        "View": [
            Binding(Action.RAW, "r", "Raw exchange"),
            Binding(Action.VIEW, "v", "Other view"),
            Binding(Action.FORMAT, "m", "Literal or formatted text"),
            Binding(Action.WRAP, "w", "Wrap long lines"),
            Binding(Basic.ZOOM, "z", "Zoom the pane"),
            Binding(Basic.THEME, "T", "Light or dark theme"),
        ],
        "Take away": [
            Binding(
                Action.COPY, "y", "Copy: then y item, p prompt, r response, j JSON, i id, l link"
            ),
            Binding(Action.PAGER, "o", "Open in $PAGER"),
            Binding(Action.SAVE, "x", "Export the task, or save the raw text to a file"),
        ],
        "App": [
            Binding(Action.PROBLEMS, "!", "Problems"),
            Binding(Basic.RELOAD, "R", "Reload"),
            Binding(Basic.COMMANDS, ":", "Run any command by name"),
            Binding(Basic.HELP, "?", "Help"),
            Binding(Basic.SUSPEND, "ctrl+z", "Suspend to the shell"),
            Binding(Basic.QUIT, "q ctrl+c", "Quit"),
        ],
    }
)
