import pytest

from slowtui.tui.keys import KEYMAP
from slowtui.tui.kit.bars import tab_bar
from slowtui.tui.kit.keymap import TabKey

NINE = ["Compare", "Rounds", "Bias", "Models", "Stability", "Stats", "Agreement", "Usage", "Rules"]


def test_a_tab_that_is_left_out_does_not_renumber_the_others():
    bar = tab_bar(KEYMAP, ["Task", "Rounds", "", "Answer"], 0, "", 80)
    assert bar.text.plain.split() == ["1", "Task", "2", "Rounds", "4", "Answer"]
    assert bar.at(bar.text.plain.index("Answer")) is TabKey.TAB_4


@pytest.mark.parametrize("note", ["", "tasks have changed: R"])
def test_nine_tabs_and_a_note_fit_in_80_columns(note):
    text = tab_bar(KEYMAP, NINE, 6, note, 80).text.plain
    assert len(text) == 80
    assert [word for word in text.split() if word.isdigit()] == list("123456789")
    assert "7 Agreement" in text
    assert note in text
