"""Small traces with known right answers, as plain JSON values, and folders made from them."""

import json
import uuid
from datetime import UTC, datetime, timedelta

from slowtui.store.formats.slow_thinker import rules
from slowtui.store.formats.slow_thinker.head import index_entry
from slowtui.store.formats.slow_thinker.run import interpret
from slowtui.store.formats.slow_thinker.stored import StoredTask

SONNET = {"provider": "anthropic", "model": "claude-sonnet-4-5", "temperature": 0.7}
O3 = {"provider": "openai", "model": "o3"}
LOCAL = {"provider": "ollama", "model": "llama3"}
START = datetime(2026, 1, 15, 9, tzinfo=UTC)

DESCRIPTIONS = {
    "Pick a date": "Agree on a weekend when the hall is free and nobody is travelling.",
    "Book the hall": "Sign the rental contract and pay the deposit.",
    "Print posters": "Order two hundred colour sheets for shop windows.",
    "Hire a band": "Audition three local groups, then settle their fee.",
    "Bake cakes": "Volunteers bring sponge, lemon drizzle or brownies.",
}


def id_of(*names):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(names)))


def at(seconds, day=0):
    return (START + timedelta(days=day, seconds=seconds)).isoformat()


def usage(start=0, seconds=10, input=1000, output=100, day=0, **more):
    return {
        "input_tokens": input,
        "output_tokens": output,
        "total_tokens": input + output,
        "reasoning_tokens": 0,
        "cached_input_tokens": 0,
        "cache_write_tokens": 0,
        "duration_seconds": seconds,
        "started_at": at(start, day),
        "finished_at": at(start + seconds, day),
    } | more


def steps(*specs, owner=""):
    """A spec is a title, or a title and the numbers of the steps that it needs."""
    specs = [(spec,) if isinstance(spec, str) else spec for spec in specs]
    return [
        {
            "step_id": id_of(owner, "step", number),
            "title": title,
            "description": DESCRIPTIONS.get(title, f"See to it: {title}."),
            "dependencies": [id_of(owner, "step", needed) for needed in needs],
        }
        for number, (title, *needs) in enumerate(specs, 1)
    ]


class Run(StoredTask):
    """A task that is built up record by record."""

    def __init__(self, name="Village fair", label="pair", status="running", day=0):
        task_id = id_of(name, label, day)
        statement, settings = f"Plan it: {name}.", {"label": label, "rounds": 2}
        prompt_key = rules.prompt_key(statement, [])
        configuration_key = rules.configuration_key(settings)
        super().__init__(task_id)
        self.id, self.day = task_id, day
        self.prompt = {
            "prompt_key": prompt_key,
            "name": name,
            "initial_prompt": statement,
            "input_elements": [],
        }
        self.configuration = {"configuration_key": configuration_key, "configuration": settings}
        self.task = {
            "task_id": task_id,
            "prompt_key": prompt_key,
            "configuration_key": configuration_key,
            "status": status,
            "created_at": at(0, day),
            "updated_at": at(0, day),
        }

    def proposal(self, agent, round_number):
        wanted = id_of(self.id, agent, round_number)
        return next(p for p in self.proposals if p["proposal_id"] == wanted)

    def propose(self, agent, round_number, *specs, llm=None):
        proposal_id = id_of(self.id, agent, round_number)
        content = {"steps": steps(*specs, owner=proposal_id), "estimated_complexity": "Low"}
        earlier = [p["proposal_id"] for p in self.proposals if p["round_number"] < round_number]
        self.proposals.append(
            {
                "proposal_id": proposal_id,
                "task_id": self.id,
                "proposing_agent_id": f"planner_{agent}",
                "llm_used": dict(llm or (SONNET if agent % 2 else O3)),
                "round_number": round_number,
                "proposal_content": content | {"success_metrics": "- **Everyone** comes"},
                "source_proposal_ids": earlier,
                "raw_llm_prompt_text": f"You are planner {agent}.\r\n\tRound {round_number}.  \n",
                "raw_llm_response_text": json.dumps({"titles": specs, "note": "café"}),
                "llm_call_info": usage(20 * round_number, day=self.day),
                "timestamp": at(20 * round_number + 10, self.day),
            }
        )
        return self

    def vote(self, voter, proposal_id, justification="It is the clearest."):
        self.votes.append(
            {
                "vote_id": id_of(self.id, "vote", voter),
                "task_id": self.id,
                "voting_agent_id": f"voter_{voter}",
                "llm_used": dict(SONNET if voter % 2 else O3),
                "voted_proposal_id": proposal_id,
                "justification": justification,
                "raw_llm_prompt_text": f"You are voter {voter}.",
                "raw_llm_response_text": justification,
                "llm_call_info": usage(60, day=self.day),
                "timestamp": at(70, self.day),
            }
        )
        return self

    def select(self, proposal):
        self.plan = {
            "plan_id": id_of(self.id, "plan"),
            "task_id": self.id,
            "plan_type": "execution",
            "steps": json.loads(json.dumps(proposal["proposal_content"]["steps"])),
            "selection_metadata": {"winning_proposal_id": proposal["proposal_id"]},
            "created_at": at(70, self.day),
        }
        self.task |= {"status": "completed", "updated_at": at(70, self.day)}
        return self

    def analyse(self, content, start=70):
        self.analyses.append(
            {
                "analysis_id": id_of(self.id, "analysis", start),
                "task_id": self.id,
                "llm_used": dict(O3),
                "content": content,
                "raw_llm_prompt_text": "Assess the run.",
                "raw_llm_response_text": json.dumps(content),
                "llm_calls": [usage(start, day=self.day, call="brief")],
                "created_at": at(start + 10, self.day),
            }
        )
        return self

    def read(self):
        """The run that the product makes of these records."""
        return interpret(self)


def fair(name="Village fair", label="pair", day=0):
    """Two agents, three rounds, and a vote of 2 to 1 for agent 2. Ten calls of 1,100 tokens.

    Agent 1 is Sonnet ($0.0045 a call) and agent 2 is o3 ($0.0028), as are odd and even voters.
    """
    run = Run(name, label, day=day)
    run.propose(1, 0, "Pick a date", ("Book the hall", 1), "Bake cakes")
    run.propose(2, 0, "Pick a date", ("Hire a band", 1))
    run.propose(1, 1, "Pick a date", ("Book the hall", 1), ("Print posters", 2))
    run.propose(2, 1, "Pick a date", ("Book the hall", 1), ("Hire a band", 1))
    run.propose(1, 2, "Pick a date", ("Book the hall", 1), ("Print posters", 2))
    run.propose(2, 2, "Pick a date", ("Book the hall", 1), ("Hire a band", 1, 2))
    loser, winner = run.proposal(1, 2), run.proposal(2, 2)
    run.vote(1, loser["proposal_id"], "Without posters nobody will know.")
    run.vote(2, winner["proposal_id"], "Music makes the evening.")
    run.vote(3, winner["proposal_id"])
    ranking = [
        {"proposal_id": p["proposal_id"], "rank": n} for n, p in enumerate((winner, loser), 1)
    ]
    content = {"version": 5, "ranking": ranking, "brief": "The council **agreed** early."}
    return run.select(winner).analyse(content)


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(value, indent=1)
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def write_folder(root, *runs, index=True):
    """Written without the product's own writer, so that damage can be written too."""
    root.mkdir(parents=True, exist_ok=True)
    for run in runs:
        for part in ("prompt", "configuration"):
            if isinstance(record := getattr(run, part), dict):
                key = getattr(run, f"{part}_name", None) or record[f"{part}_key"]
                write_json(root / f"{part}s" / f"{key}.json", record)
        for part in ("proposals", "votes", "plan", "task"):
            if getattr(run, part):
                write_json(root / run.id / f"{part}.json", getattr(run, part))
        for number, analysis in enumerate(run.analyses):
            write_json(root / run.id / "analyses" / f"{number}.json", analysis)
    if index:
        write_json(root / "index.json", [index_entry(run.read()) for run in runs])
    return root


def snapshot(root):
    """Every file's bytes and time, to show that nothing was touched."""
    return {
        path.relative_to(root): (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in root.rglob("*")
    }
