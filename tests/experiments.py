"""A small experiment with known answers."""

import json

from tests.builders import O3, SONNET, Run, fair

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
