"""Every key, once. Dispatch, the footer, help, the command menu and the docs read this."""

from enum import StrEnum, auto

from slowtui.tui.kit.keymap import Basic, Binding, Keymap, Move, TabKey


class Action(StrEnum):
    """What the browser can do, beyond what the toolkit can."""

    PREVIOUS = auto()
    NEXT = auto()
    NEXT_TASK = auto()
    PREVIOUS_TASK = auto()
    WINNER = auto()
    LIST = auto()
    SORT = auto()
    COLUMNS = auto()
    GROUP = auto()
    EXPERIMENT = auto()
    METRIC = auto()
    BASELINE = auto()
    MARK = auto()
    DIFF = auto()
    LINEAGE = auto()
    RAW = auto()
    VIEW = auto()
    FORMAT = auto()
    FOLD = auto()
    WRAP = auto()
    COPY = auto()
    PAGER = auto()
    SAVE = auto()
    EDIT = auto()
    PROBLEMS = auto()
    RATE = auto()
    TAG = auto()
    ANNOTATE = auto()
    NEXT_UNRATED = auto()
    BLIND = auto()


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
            *(Binding(tab, str(n), f"Tab {n}", gives_way=n > 6) for n, tab in enumerate(TabKey, 1)),
            Binding(Action.PREVIOUS, "[ ,", "Previous round, vote, analysis or exchange"),
            Binding(
                Action.NEXT,
                "] .",
                "Next round, vote, analysis or exchange",
                (Action.PREVIOUS, Action.NEXT),
            ),
            Binding(Action.NEXT_TASK, "J", "Next task, keeping the tab or exchange"),
            Binding(Action.PREVIOUS_TASK, "K", "Previous task, keeping the tab or exchange"),
            Binding(Action.WINNER, "W", "Go to the winner"),
        ],
        "Find and compare": [
            Binding(Basic.FIND, "/", "Filter the tasks, or find in this screen", asks=True),
            Binding(Basic.FIND_NEXT, "n", "Next match"),
            Binding(Basic.FIND_PREVIOUS, "N", "Previous match"),
            Binding(Basic.SEARCH, "ctrl+f", "Search all tasks: a phrase or /regex/", asks=True),
            Binding(Action.LIST, "I", "List the tasks that a search has found", gives_way=True),
            Binding(Action.SORT, "s", "Sort"),
            Binding(Action.COLUMNS, "c", "Add or remove a column, or choose what to group by"),
            Binding(Action.GROUP, "F", "Group the tasks; subtotal calls"),
            Binding(Action.MARK, "space", "Mark a task, a proposal or an exchange"),
            Binding(Action.DIFF, "d", "Diff against the previous round, or compare what is marked"),
            Binding(Action.LINEAGE, "L", "Lineage of a step"),
        ],
        "Experiment": [
            Binding(Action.EXPERIMENT, "E", "Evaluate the listed tasks as an experiment"),
            Binding(Action.METRIC, "M", "Choose the metric to compare"),
            Binding(Action.BASELINE, "B", "Choose the group to compare with"),
        ],
        "Review": [
            Binding(
                Action.RATE,
                "*",
                "Rate the task, or all that are marked: then 1 to 5, or 0 for no rating",
            ),
            Binding(Action.TAG, "t", "Tag the task, or all that are marked", asks=True),
            Binding(Action.ANNOTATE, "a", "Annotate the task with a note", asks=True),
            Binding(Action.NEXT_UNRATED, "u", "Next unrated task"),
            Binding(Action.BLIND, "b", "Blind mode: hide labels, models and costs, and shuffle"),
        ],
        "View": [
            Binding(Action.RAW, "r", "Raw exchange"),
            Binding(Action.VIEW, "v", "Other view"),
            Binding(Action.FORMAT, "m", "Literal or formatted text"),
            Binding(
                Action.FOLD, "f", "Fold or unfold: a raw prompt's proposals, a plan's descriptions"
            ),
            Binding(Action.WRAP, "w", "Wrap long lines"),
            Binding(Basic.ZOOM, "z", "Zoom the pane"),
            Binding(Basic.THEME, "T", "Next theme: dark, light or the terminal's own"),
        ],
        "Take away": [
            Binding(
                Action.COPY,
                "y",
                "Copy: then y item, p raw prompt, r response, j JSON, i id, l link",
            ),
            Binding(Action.PAGER, "o", "Open in $PAGER"),
            Binding(
                Action.SAVE, "x", "Export the task, comparison or experiment, or save the raw text"
            ),
        ],
        "App": [
            Binding(Action.EDIT, "e", "Edit a drafted mapping in $EDITOR", gives_way=True),
            Binding(Action.PROBLEMS, "!", "Problems"),
            Binding(Basic.RELOAD, "R", "Reload"),
            Binding(Basic.COMMANDS, ":", "Run any command by name", asks=True),
            Binding(Basic.HELP, "?", "Help"),
            Binding(Basic.SUSPEND, "ctrl+z", "Suspend to the shell"),
            Binding(Basic.QUIT, "q ctrl+c", "Quit"),
        ],
    }
)

REVIEW_HINTS: list[tuple[StrEnum, str]] = [
    (Action.RATE, "rate"),
    (Action.NEXT_UNRATED, "unrated"),
    (Action.TAG, "tag"),
    (Action.ANNOTATE, "note"),
]
