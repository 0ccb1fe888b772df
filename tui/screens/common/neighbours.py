from slowtui.tui.screens.common.tasks import neighbour

__all__ = ["neighbour"]
