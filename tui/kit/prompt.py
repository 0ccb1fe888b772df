from slowtui.tui.kit.input_line import ACCEPT, CANCEL, InputRequest

__all__ = ["ACCEPT", "CANCEL", "InputRequest"]
