"""Tab 2: who proposed what, and what changed."""

from slowtui.tui.screens.task.tabs.rounds.plans import PlanRoundsTab
from slowtui.tui.screens.task.tabs.rounds.texts import TextRoundsTab

VIEWS = [PlanRoundsTab, TextRoundsTab]
