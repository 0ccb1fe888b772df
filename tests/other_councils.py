"""Small llm-council, MALLM and debate files with known right answers, as plain JSON values."""

import json

from slowtui.store.backends.source import Source
from tests.builders import id_of

MEMBERS = ("acme/ash", "acme/beech", "zenith/cherry")
KETTLE = "How do I descale a kettle?"
ANSWERS = (
    "Boil **vinegar** in it, and rinse twice.",
    "Leave lemon juice in it overnight.",
    "Use citric acid, which leaves no smell.",
)
SYNTHESIS = "Citric acid works best, and vinegar will do."
WHALE = "Is a whale a fish?\n\nA) Yes\nB) No"
YES, NO = "A) Yes", "B) No"
EGGS = "A box holds 6 eggs. How many are in 3 boxes?"


def save(path, value):
    """Write a value as its program does, and return where."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return path


def read(path, value):
    """The runs that slowtui finds in a file that holds this value."""
    reader = Source.at(save(path, value)).reader()
    return reader.read(reader.keys())


# llm-council


def conversation(*messages, name="kettle", **more):
    """With no messages: one question, on which zenith/cherry (C) is ranked first."""
    return {
        "id": id_of("conversation", name),
        "created_at": "2026-01-15T09:00:00.000001",
        "title": "New Conversation",
        "messages": list(messages or (question(), reply())),
    } | more


def question(text=KETTLE):
    return {"role": "user", "content": text}


def reply(rankings=("CAB", "CBA", "ACB"), answers=ANSWERS, members=MEMBERS, **more):
    """A ranking is letters, best first. The first members answer, and the first members vote."""
    return {
        "role": "assistant",
        "stage1": [{"model": m, "response": a} for m, a in zip(members, answers, strict=False)],
        "stage2": [review(m, letters) for m, letters in zip(members, rankings, strict=False)],
        "stage3": {"model": "acme/chair", "response": SYNTHESIS},
    } | more


def review(model, letters):
    labels = [f"Response {letter}" for letter in letters]
    listed = "\n".join(f"{place}. {label}" for place, label in enumerate(labels, 1))
    opinion = f"{labels[0]} is the most practical." if labels else "I cannot choose."
    return {
        "model": model,
        "ranking": f"{opinion}\n\nFINAL RANKING:\n{listed}",
        "parsed_ranking": labels,
    }


# MALLM

PANEL = ("Biologist", "Sailor", "Teacher")
_LOGGED_AS = {
    "simple_voting": "voted for answer from",
    "consensus_voting": "voted for answer from",
    "approval_voting": "approved answers from",
    "ranked_voting": "ranked answers:",
    "cumulative_voting": "allocated points:",
}


def discussion(turns=((YES, NO, NO), (NO, NO, NO)), votes=None, panel=PANEL, name="whale", **more):
    """A turn is each speaker's solution, in the order of the panel. `votes` is by turn, from 1."""
    spoken = [
        (turn, panel[seat % len(panel)], solution)
        for turn, solutions in enumerate(turns, 1)
        for seat, solution in enumerate(solutions)
    ]
    return {
        "dataset": "animals.json",
        "exampleId": name,
        "instruction": "Choose one option.",
        "coordinatorId": id_of("discussion", name),
        "personas": [
            {
                "agentId": id_of(persona),
                "model": "acme/ash",
                "persona": persona,
                "personaDescription": f"Thinks like a {persona.lower()}.",
            }
            for persona in panel
        ],
        "paradigm": "memory",
        "input": [WHALE],
        "context": None,
        "finalAnswer": NO,
        "votesEachTurn": {str(turn): vote for turn, vote in (votes or {}).items()},
        "references": [NO],
        "decisionSuccess": True,
        "turns": len(turns),
        "clockSeconds": 12.5,
        "globalMemory": [_message(number, *said) for number, said in enumerate(spoken)],
    } | more


def _message(number, turn, persona, solution):
    return {
        "message_id": number,
        "turn": turn,
        "agent_id": id_of(persona),
        "persona": persona,
        "contribution": "improve",
        "message": f"As a {persona.lower()} I have thought about lungs, and I say {solution}.",
        "agreement": False,
        "solution": solution,
        "memory_ids": list(range(max(number - 2, 0), number)),
        "additional_args": {"current_draft": None},
    }


def voting(protocol, ballots, winner, answers=(YES, NO, NO), panel=PANEL, **more):
    """`ballots` is by persona, and `winner` is an index into `answers`, or None in a tie."""
    alteration = "public" if protocol == "consensus_voting" else "anonymous"
    log = [f"\nVoting with alteration: {alteration}"]
    for persona, ballot in ballots.items():
        if isinstance(ballot, list):
            said = [panel[index] for index in ballot]
        else:
            said = ballot if isinstance(ballot, dict) else panel[ballot]
        log.append(f"{persona} {_LOGGED_AS[protocol]} {said}")
    votes = list(ballots.values())
    if protocol == "approval_voting":
        votes = [index for ballot in votes for index in ballot]
    result = {
        "votes": votes,
        "most_voted": -1 if winner is None else winner,
        "final_answer": "" if winner is None else answers[winner],
        "agreed": winner is not None,
    }
    return {
        "type": protocol,
        "answers": list(answers),
        "voting_process_string": "\n".join(log) + "\n",
        "alterations": {alteration: result | more},
    }


def voted_discussion(**more):
    """A tie in round 0. In round 1 the Biologist has come round, and the Sailor's answer wins."""
    tied = voting("simple_voting", {"Biologist": 0, "Sailor": 1, "Teacher": 2}, None)
    won = voting("simple_voting", {"Biologist": 1, "Sailor": 1, "Teacher": 2}, 1, (NO, NO, NO))
    return discussion(votes={1: tied, 2: won}, **more)


# Multi-agent debate


def debate(*agents, asked=EGGS, truth="Three sixes are 18.\n#### 18"):
    """An agent is its replies by round. With none: three agents, of whom two end up right."""
    agents = agents or [
        [boxed(first), boxed(last)] for first, last in ((9, 18), (18, 18), (12, 12))
    ]
    return {asked: [[chat(asked, replies) for replies in agents], truth]}


def boxed(number):
    return f"I count the eggs box by box, and get \\boxed{{{number}}}."


def chat(asked, replies):
    messages = []
    for number, text in enumerate(replies):
        prompt = "Here is what the other agents said. Think again." if number else f"Solve: {asked}"
        messages += [{"role": "user", "content": prompt}, {"role": "assistant", "content": text}]
    return messages
