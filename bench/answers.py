"""How many labelled replies the answer reader reads as labelled.

    python -m bench.answers replies.json

The file is a list of objects with `question`, `reply`, `kind` ("choice" or "number") and `answer`,
which is null for a reply that states none.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from slowtui.store.derive.answers import AnswerReader

_ANY_TRUTH = {"choice": "A", "number": "0"}


def main(path: Path) -> None:
    results: Counter[str] = Counter()
    for number, case in enumerate(json.loads(path.read_bytes())):
        reader = AnswerReader(case["question"], _ANY_TRUTH[case["kind"]])
        read = reader.stance(case["reply"])
        labelled = "" if case["answer"] is None else reader.stance(str(case["answer"]))
        if read == labelled:
            results["as labelled"] += 1
            continue
        fault = "invented" if not labelled else "misread" if read else "missed"
        results[fault] += 1
        print(f"reply {number}: {fault}, {read or 'none'} for {labelled or 'none'}")
    for result, count in results.most_common():
        print(f"{result}: {count} of {results.total()}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
