"""The questions about an experiment of 1,000 tasks: as commands, and as screens."""

from collections.abc import Iterator
from statistics import median

from bench import processes, sources
from bench.processes import SLOWTUI
from bench.race import Race, Work
from bench.report import Row, within_time
from bench.terminal import Terminal

_SITTINGS = 3
# By command: its options, the keys that open its screen from the index, and what both show.
_QUESTIONS = {
    "compare": (["--metric", "analysis.score"], "E", "Against setup-0"),
    "rounds": ([], "E2", "last round changes"),
    "bias": ([], "E3", "first-listed candidate gets"),
    "models": ([], "E4", "How often it wins"),
    "stability": ([], "E5", "the same winner"),
}
# The questions that match steps have a target for their first time, in multiples of D.
_FIRST_TARGETS = {"rounds": 10, "models": 10, "stability": 10}


def of_1000() -> Iterator[Row]:
    folder = sources.experiment(1_000)
    works = [
        Work(
            f"`{name}`",
            [SLOWTUI, name, folder, *options],
            shows,
            _FIRST_TARGETS.get(name),
            again=True,
            target_again=0.8,
        )
        for name, (options, _, shows) in _QUESTIONS.items()
    ]
    yield from Race(folder, works, repeats=1).rows()

    with processes.new_home() as home:
        for work in (*(work.command for work in works), [SLOWTUI, "ls", folder]):
            processes.run(work, home)
        for name, (_, keys, shows) in _QUESTIONS.items():
            times = []
            for _ in range(_SITTINGS):
                with Terminal([SLOWTUI, folder], home) as terminal:
                    terminal.wait_for("1 of 1,000")
                    terminal.read(1)
                    times.append(terminal.time(keys, shows))
            yield within_time(f"The {name} screen, first opened on cached tasks", median(times), 1)
