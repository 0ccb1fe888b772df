"""Labels such as `gsm_o3_cautious+bold_agents5_rounds3`, shortened to the settings that vary."""

import re
from collections import defaultdict
from functools import cached_property

from rich.cells import cell_len
from rich.text import Text

from slowtui.tui.kit.shorten import Names
from slowtui.tui.kit.text import Part, clip, line

_WORD = re.compile(r"(?<![^\s_/,])[^\s_/,+]+")  # of a list such as a+b+c, the first stands for all
_MOST_LABELS = 150  # comparing more, word by word, takes longer than a frame


class Labels(Names):
    """`Names` keeps the first words that differ. In a label, one that many others share says more.

    `agents5` is a setting of the experiment, whereas `cautious+bold` is a detail of one label.
    """

    def shorten(self, name: Part, width: int) -> Text:
        text = line(clip(name) if isinstance(name, str) else name)
        label = text.plain
        if text.cell_len <= width or not (kept := self._telling_words(label)):
            return super().shorten(name, width)
        for word in _WORD.findall(label):
            if cell_len(_reduced(label, kept | {word})) <= width:
                kept.add(word)
        short = _reduced(label, kept)
        if cell_len(short) > width:
            short = re.sub("…+", "…", self._reduced_names.shorten(short, width).plain)
        return line((short, name[1] if isinstance(name, tuple) else ""))

    @cached_property
    def _labels_with(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for label in self._sorted:
            for word in _WORD.findall(label):
                found[word].add(label)
        return found

    @cached_property
    def _reduced_names(self) -> Names:
        return Names(_reduced(label, self._telling_words(label)) for label in self._sorted)

    def _telling_words(self, label: str) -> set[str]:
        """Words that no other label has all of, the best that will do. There may be none."""
        if not 1 < len(self._sorted) <= _MOST_LABELS:
            return set()
        kept: list[str] = []
        for word in sorted(_WORD.findall(label), key=self._worth, reverse=True):
            if self._sharing([*kept, word]) != self._sharing(kept):
                kept.append(word)
        if self._sharing(kept) != {label}:
            return set()
        for word in [word for word in reversed(kept) if not _has_a_figure(word)]:
            if self._sharing(rest := [other for other in kept if other != word]) == {label}:
                kept = rest
        return set(kept)

    def _worth(self, word: str) -> tuple[bool, int]:
        return _has_a_figure(word), len(self._labels_with[word])

    def _sharing(self, words: list[str]) -> set[str]:
        """The labels that have all of these words."""
        return set(self._sorted).intersection(*(self._labels_with[word] for word in words))


def _has_a_figure(word: str) -> bool:
    """Such a word is most likely a setting, and is kept even where the others would do."""
    return any(map(str.isdigit, word))


def _reduced(label: str, kept: set[str]) -> str:
    """The label with one … for each stretch that is left out. With nothing kept, it is whole."""
    short, end = "", 0
    for word in _WORD.finditer(label):
        if word[0] in kept:
            kept = kept - {word[0]}
            between = label[end : word.start()]
            short += ("…" if between.strip(" _/,") else between) + word[0]
            end = word.end()
    return short + "…" * (end < len(label)) if short else label
