"""The questions about an experiment of 1,000 tasks: as commands, and as screens."""

from collections.abc import Iterator
from pathlib import Path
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
_MATCHING_STEPS = ("rounds", "models", "stability")
# The views of `rounds` that need short answers and truths, and what each shows.
_VIEWS_OF_DEBATES = {
    "gain": "The debate took",
    "influence": "outvoted agents",
    "follows": "took a peer's answer",
    "rules": "stopping once all agree",
}
_CACHED_TARGET = 0.8


def with_short_plans() -> Iterator[Row]:
    folder = sources.experiment(1_000, steps=10)
    works = [_question(name, folder, matching_target=5) for name in _MATCHING_STEPS]
    yield from Race(folder, works).rows()


def of_1000() -> Iterator[Row]:
    folder = sources.experiment(1_000)
    works = [_question(name, folder, matching_target=10) for name in _QUESTIONS]
    yield from Race(folder, [*works, *_others(folder)], repeats=1).rows()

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


def _question(name: str, folder: Path, *, matching_target: float) -> Work:
    """Only a question that matches steps has a target for its first time."""
    options, _, shows = _QUESTIONS[name]
    target = matching_target if name in _MATCHING_STEPS else None
    return _work(f"`{name}`", [name, folder, *options], shows)._replace(target=target)


def _others(folder: Path) -> Iterator[Work]:
    yield _work("`agreement`", ["agreement", folder, "analysis.score", "total_tokens"], "Spearman")
    yield _work("`rounds --view rules`", ["rounds", folder, "--view", "rules"], "a single voter")
    debates = sources.debate(10)
    for view, shows in _VIEWS_OF_DEBATES.items():
        title = f"`rounds --view {view}` on 10 MB of debates"
        yield _work(title, ["rounds", debates, "--view", view], shows)


def _work(title: str, words: list[object], shows: str) -> Work:
    return Work(title, [SLOWTUI, *words], shows, again=True, target_again=_CACHED_TARGET)
