from slowtui.tui.screens.common.tasks import TaskNames

__all__ = ["TaskNames"]
