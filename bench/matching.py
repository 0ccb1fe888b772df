"""`python -m bench.matching FILE` scores step matching on labelled pairs of plans, by kind.

FILE is a JSON list. Each item has two plans, `before` and `after`, and may have a `kind`. A step
has a `title` and a `description`. A step of `after` also has `continues`, the index of its partner
in `before` or null, and may have `also`, a list of other right partners.

Pairs of identical text are left out of every figure, because any method finds them.
"""

import argparse
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from slowtui.store.derive.steps.matching import match_steps

Case = dict[str, Any]


class Step(NamedTuple):
    title: str
    description: str


@dataclass
class Counts:
    """These are the totals over some pairs of plans."""

    steps: int = 0
    true_pairs: int = 0
    found_pairs: int = 0
    right_pairs: int = 0


def count(cases: list[Case], *, with_uncertain: bool) -> Counts:
    """Match each pair of plans and compare the result with its labels."""
    counts = Counts()
    for case in cases:
        before = [Step(step["title"], step["description"]) for step in case["before"]]
        after = [Step(step["title"], step["description"]) for step in case["after"]]
        counts.steps += len(before) + len(after)
        for step, label in zip(after, case["after"], strict=True):
            if label["continues"] is not None and before[label["continues"]] != step:
                counts.true_pairs += 1
        for match in match_steps(before, after):
            if before[match.before] == after[match.after]:
                continue
            if match.uncertain and not with_uncertain:
                continue
            label = case["after"][match.after]
            is_right = match.before in [label["continues"], *label.get("also", [])]
            if is_right and label["continues"] is None:
                continue  # The labels allow this pair but do not ask for it.
            counts.found_pairs += 1
            if is_right:
                counts.right_pairs += 1
    return counts


def ratio(part: int, whole: int, *, style: str) -> str:
    return format(part / whole, style) if whole else "–"


def figures(counts: Counts) -> list[str]:
    """Return precision, recall and F1 or, where no pair is true, the share of steps paired."""
    if not counts.true_pairs:
        return ["", "", "", ratio(2 * counts.found_pairs, counts.steps, style=".1%")]
    return [
        ratio(counts.right_pairs, counts.found_pairs, style=".3f"),
        ratio(counts.right_pairs, counts.true_pairs, style=".3f"),
        ratio(2 * counts.right_pairs, counts.found_pairs + counts.true_pairs, style=".3f"),
        "",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    try:
        all_cases = json.loads(arguments.file.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {arguments.file}: {error}")

    by_kind: defaultdict[str, list[Case]] = defaultdict(list)
    for case in all_cases:
        by_kind[case.get("kind", "all")].append(case)

    print("| Kind | Plan pairs | Matches | Precision | Recall | F1 | Steps paired |")
    print("|---|---|---|---|---|---|---|")
    for kind, cases in by_kind.items():
        for name, with_uncertain in [("counted", False), ("all", True)]:
            counts = count(cases, with_uncertain=with_uncertain)
            print("|", " | ".join([kind, str(len(cases)), name, *figures(counts)]), "|")


if __name__ == "__main__":
    main()
