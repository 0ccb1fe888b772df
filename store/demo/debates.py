"""The demo's debates: a log in the plain layout, whose agents answer and change by chance."""

from collections.abc import Iterator
from datetime import datetime
from random import Random
from typing import NamedTuple

from slowtui.store.base.jsontext import Json
from slowtui.store.demo.council import Clock


class Puzzle(NamedTuple):
    question: str
    reasoning: str
    truth: int
    slip: str
    slip_answer: int

    def argument(self, *, is_correct: bool) -> str:
        if is_correct:
            return f"{self.reasoning} The answer is {self.truth}."
        return f"{self.slip} The answer is {self.slip_answer}."


def debate_rows(
    task_id: str, puzzle: Puzzle, label: str, started: datetime, script: Json, models: Json
) -> Iterator[Json]:
    """One row for each reply."""
    council, random = script["councils"][label], Random(task_id)
    clock = Clock(models, Random(task_id), started, started, effort=0.2)
    task = {"task": task_id, "question": puzzle.question, "truth": puzzle.truth, "label": label}
    correct: dict[str, bool] = {}
    replies: dict[str, str] = {}
    for round_ in range(script["rounds"]):
        clock.next_stage()
        before, shown = dict(correct), dict(replies)
        for number, (model, agent) in enumerate(script["agents"].items(), 1):
            if round_ == 0:
                prompt = script["ask"].format(question=puzzle.question)
                correct[model] = random.random() < agent["accuracy"]
            else:
                prompt = _prompt_again(model, shown, puzzle, council, script)
                correct[model] = _reconsider(before[model], before, council, random)
            has_changed = round_ > 0 and correct[model] != before[model]
            opening = agent["changes" if has_changed else "keeps"][round_]
            replies[model] = f"{opening} {puzzle.argument(is_correct=correct[model])}"
            provider, name = model.split("/")
            call = clock.call({"provider": provider, "model": name}, prompt, replies[model])
            yield task | {
                "agent": number,
                "model": model,
                "round": round_,
                "prompt": prompt,
                "text": replies[model],
                "input_tokens": call["input_tokens"],
                "output_tokens": call["output_tokens"],
                "seconds": call["duration_seconds"],
                "time": call["finished_at"],
                "about": script["about"],
            }


def _reconsider(own: bool, correct: dict[str, bool], council: Json, random: Random) -> bool:
    """Whether an agent is correct after each peer that differs has had its chance to sway it."""
    pull = council["to_incorrect" if own else "to_correct"]
    is_swayed = any(random.random() < pull for other in correct.values() if other != own)
    return not own if is_swayed else own


def _prompt_again(
    model: str, replies: dict[str, str], puzzle: Puzzle, council: Json, script: Json
) -> str:
    numbered = enumerate(replies.items(), 1)
    peers = "\n\n".join(f"Agent {n}:\n{text}" for n, (other, text) in numbered if other != model)
    template: str = script["again"]
    return template.format(question=puzzle.question, own=replies[model], peers=peers, **council)
