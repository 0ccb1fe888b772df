"""A small experiment with known answers."""

import json

from tests.builders import O3, SONNET, Run, fair
from tests.other_councils import boxed, debate, save

SCORE, CORRECT = ("--metric", "analysis.score"), ("--metric", "correct")
SCORES = {
    # The repeats' means are 5, 7, 3 and 6, and with more rounds 6, 7.5, 4.5 and 7.
    "short": {"Fair": [4, 6], "Wedding": [7], "Picnic": [3, 3, 3], "Gala": [6]},
    "long": {"Fair": [6], "Wedding": [7, 8], "Picnic": [4.5], "Gala": [7]},
}


def scored(name, label, score, day=0):
    run = fair(name, label, day)
    run.analyses[0]["content"]["score"] = score
    return run


def experiment(scores=SCORES):
    return [
        scored(name, label, score, day)
        for label, prompts in scores.items()
        for name, repeats in prompts.items()
        for day, score in enumerate(repeats)
    ]


def one_each(**scores):
    """For each label, one run of each prompt, with these scores."""
    prompts = {label: enumerate(own) for label, own in scores.items()}
    return [scored(f"Job {n}", label, score) for label in prompts for n, score in prompts[label]]


def debates(tmp_path, agents=1, **files):
    """A folder with a file for each name, whose debates end right (1) or wrong (0)."""
    for name, rights in files.items():
        questions = {}
        for number, right in enumerate(rights):
            replies = [[boxed(18 if right else 9)]] * agents
            questions |= debate(*replies, asked=f"How many eggs are in crate {number}?")
        save(tmp_path / "debates" / f"{name}.json", questions)
    return tmp_path / "debates"


def compared(cli, path, *more):
    rows = cli("compare", path, *(more or SCORE), "--json").json
    return {row["group"]: row for row in rows}


def said(cli, path, *more):
    return " ".join(cli("compare", path, *(more or SCORE)).out.split())


def failed(name, label, day=9):
    run = Run(name, label, "failed", day).propose(1, 0, "Pick a date")
    run.task["error"] = "429 Too Many Requests"
    return run


def voted(day, ballots, quote=lambda proposal: proposal["proposal_id"]):
    """Three agents, of which the third writes most. A ballot is the order shown and the choice.

    Odd agents and voters are Sonnet, and even ones o3.
    """
    run = Run(day=day)
    run.propose(1, 0, "Pick a date", llm=SONNET).propose(2, 0, "Hire a band", llm=O3)
    run.propose(3, 0, "Book the hall", "Print posters", "Bake cakes", llm=SONNET)
    for voter, (order, choice) in enumerate(ballots, 1):
        run.vote(voter, run.proposal(choice, 0)["proposal_id"])
        shown = "\n".join(quote(run.proposal(agent, 0)) for agent in order)
        run.votes[-1]["raw_llm_prompt_text"] = f"Choose one.\n{shown}"
    return run.select(run.proposal(ballots[0][1], 0))


def by_text(proposal):
    return json.dumps([step["description"] for step in proposal["proposal_content"]["steps"]])
