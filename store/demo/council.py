"""Plays one scripted task, with made-up usage, and writes the records that a real run would."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random
from typing import Any
from uuid import UUID, uuid5

from slowtui.store.base.jsontext import Json
from slowtui.store.demo.script import expand_plan
from slowtui.store.formats.slow_thinker.stored import StoredTask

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


PROPOSAL_REFERENCE = re.compile(r"@(\d+)\.(\d+)")
ANALYST_STAGES = {
    "outcome": "final: outcome",
    "process": "final: process",
    "vote_comparison": "vote comparison",
    "brief": "brief",
}


@dataclass(slots=True)
class ScriptedCouncil:
    stored: StoredTask
    script: Json
    settings: Json
    instructions: dict[str, str]
    clock: Clock
    rounds: list[list[Json]] = field(default_factory=list)

    def propose(self, plans: list[str]) -> None:
        self.clock.next_stage()
        number, earlier = len(self.rounds), self.rounds[-1] if self.rounds else []
        proposals = []
        for agent, plan in enumerate(plans, 1):
            llm, proposal_id = self.settings["proposers"][agent - 1], self._id(agent, number)
            answer = expand_plan(plan, self.script["ideas"])
            role = "refine" if earlier else "propose"
            prompt = self._prompt(role, _quote(earlier), agent=agent, round=number)
            proposal = {
                "proposal_id": proposal_id,
                "task_id": self.stored.key,
                "proposing_agent_id": f"proposer_{llm['model']}_{agent}",
                "round_number": number,
                "proposal_content": answer | {"steps": _with_uuids(answer["steps"], proposal_id)},
                "source_proposal_ids": [source["proposal_id"] for source in earlier],
            }
            proposals.append(proposal | self._exchange(llm, prompt, answer))
        self.rounds.append(proposals)
        self.stored.proposals.extend(proposals)

    def vote(self, ballots: list[tuple[Any, ...]]) -> None:
        """A ballot is an agent, a justification, and perhaps the agents in the order shown."""
        self.clock.next_stage()
        models, finalists = self.settings["proposers"], self.rounds[-1]
        for voter, (agent, justification, *order) in enumerate(ballots, 1):
            llm, choice = models[(voter - 1) % len(models)], finalists[agent - 1]["proposal_id"]
            answer = {"voted_proposal_id": choice, "justification": justification}
            prompt = self._prompt("vote", _quote(finalists, *order), agent=voter)
            vote = {
                "vote_id": self._id("vote", voter),
                "task_id": self.stored.key,
                "voting_agent_id": f"voter_{llm['model']}_{voter}",
            }
            self.stored.votes.append(vote | answer | self._exchange(llm, prompt, answer))
        [(agent, received)] = Counter(agent for agent, *_ in ballots).most_common(1)
        winner = finalists[agent - 1]
        self.stored.plan = {
            "plan_id": self._id("plan"),
            "task_id": self.stored.key,
            "plan_type": "execution",
            "steps": winner["proposal_content"]["steps"],
            "selection_metadata": {
                "winning_proposal_id": winner["proposal_id"],
                "proposing_agent_id": winner["proposing_agent_id"],
                "votes_received": received,
                "total_votes": len(ballots),
            },
            "created_at": iso(self.clock.last_write),
        }

    def analyse(self, scripted: Json, analyst: Json) -> None:
        """In a script, "@2.1" stands for the id of agent 2's proposal in round 1."""
        text = PROPOSAL_REFERENCE.sub(lambda found: self._id(*found.groups()), _json(scripted))
        content = json.loads(text)
        calls, prompts, responses = [], [], []
        for stage, material, answer in self._analyst_stages(content):
            self.clock.next_stage()
            prompts.append(self._prompt("analyse", material, stage=stage))
            responses.append(_json(answer))
            usage = self.clock.call(analyst["llm_used"], prompts[-1], responses[-1])
            calls.append({"call": stage} | usage)
        analysis = {
            "analysis_id": self._id("analysis", len(self.stored.analyses)),
            "task_id": self.stored.key,
            **analyst,
            "content": content,
            "raw_llm_prompt_text": prompts,
            "raw_llm_response_text": responses,
            "llm_calls": calls,
            "created_at": iso(self.clock.last_write),
        }
        self.stored.analyses.append(analysis)

    def _analyst_stages(self, content: Json) -> Iterator[tuple[str, str, Json]]:
        for found in content["rounds"]:
            number = found["round"]
            compared = self.rounds[max(number - 1, 0) : number + 1]
            yield f"round {number}", "\n\n".join(map(_quote, compared)), found
        ballots = "\n".join(vote["raw_llm_response_text"] for vote in self.stored.votes)
        material = f"{_quote(self.rounds[-1])}\n\n<ballots>\n{ballots}\n</ballots>"
        material += f"\n\n<findings>\n{_json(content['rounds'])}\n</findings>"
        for key, stage in ANALYST_STAGES.items():
            if key in content:
                yield stage, material, {key: content[key]}

    def _id(self, *parts: object) -> str:
        return str(uuid5(UUID(self.stored.key), "/".join(map(str, parts))))

    def _prompt(self, role: str, material: str, **values: object) -> str:
        prompt = self.script["prompt"]
        sections = [
            self.instructions[role].format(**values),
            f"<task>\n{prompt['initial_prompt']}\n</task>",
            *(f"<input>\n{_json(element)}\n</input>" for element in prompt["input_elements"]),
            material,
        ]
        return "\n\n".join(filter(None, sections))

    def _exchange(self, llm: Json, prompt: str, answer: Json) -> Json:
        response = _json(answer)
        usage = self.clock.call(llm, prompt, response)
        return {
            "llm_used": llm,
            "raw_llm_prompt_text": prompt,
            "raw_llm_response_text": response,
            "llm_call_info": usage,
            "timestamp": usage["finished_at"],
        }


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _quote(proposals: list[Json], order: Sequence[int] = ()) -> str:
    quoted = {
        agent: f'<proposal id="{p["proposal_id"]}" agent="{agent}" round="{p["round_number"]}">\n'
        f"{p['raw_llm_response_text']}\n</proposal>"
        for agent, p in enumerate(proposals, 1)
    }
    return "\n\n".join(quoted[agent] for agent in order or quoted)


def _with_uuids(steps: list[Json], proposal_id: str) -> list[Json]:
    ids = {step["step_id"]: str(uuid5(UUID(proposal_id), step["step_id"])) for step in steps}
    return [
        step
        | {"step_id": ids[step["step_id"]], "dependencies": [ids[d] for d in step["dependencies"]]}
        for step in steps
    ]
