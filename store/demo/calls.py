"""Makes up the usage and timing of model calls, the same on every start."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from slowtui.store.base.jsontext import Json

CHARACTERS_PER_TOKEN = 3.8
CACHE_BLOCK = 128
SMALLEST_CACHED_PROMPT = 1024


def iso(time: datetime) -> str:
    return time.isoformat(timespec="seconds")


@dataclass(slots=True)
class Clock:
    """The calls of one stage start together; the next stage waits for the slowest."""

    models: Json
    random: Random
    stage_start: datetime
    last_write: datetime
    effort: float = 1
    """How many times longer than usual the models think."""

    def next_stage(self) -> None:
        self.stage_start = self.last_write + timedelta(seconds=1)

    def call(self, llm: Json, prompt: str, response: str) -> Json:
        model, vary = self.models[llm["model"]], self.random.uniform
        sent = round(len(prompt) / CHARACTERS_PER_TOKEN * vary(0.95, 1.05))
        reasoning = round(model["reasoning_tokens"] * self.effort * vary(0.5, 1.5))
        output = round(len(response) / CHARACTERS_PER_TOKEN) + reasoning
        cacheable = sent // 3 // CACHE_BLOCK * CACHE_BLOCK if sent > SMALLEST_CACHED_PROMPT else 0
        hit = self.random.random() < model["cache_hit_rate"]
        seconds = round(vary(1, 4) + output / model["tokens_per_second"] * vary(0.85, 1.3), 1)
        started = self.stage_start + timedelta(seconds=self.random.randint(0, 1))
        finished = started + timedelta(seconds=round(seconds))
        self.last_write = max(self.last_write, finished)
        return {
            "input_tokens": sent,
            "output_tokens": output,
            "total_tokens": sent + output,
            "reasoning_tokens": reasoning,
            "cached_input_tokens": cacheable if hit else 0,
            "cache_write_tokens": cacheable if not hit and llm["provider"] == "anthropic" else 0,
            "duration_seconds": seconds,
            "started_at": iso(started),
            "finished_at": iso(finished),
        }
