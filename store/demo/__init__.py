"""The runs behind `slowtui --demo`. They are scripted: no model was called to record them."""
