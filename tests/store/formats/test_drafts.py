"""Drafting a mapping: each test writes a log in a layout of its own, and reads it by its draft."""

import json
import tomllib

import pytest

from slowtui.store.base.errors import StoreError
from slowtui.store.formats.drafts.writing import file_rule
from slowtui.store.transfer import drafting
from slowtui.store.transfer.drafting import NoCouncilError, read_log


def said(mark):
    return f"{mark} " + "is a point that takes a good many words to make. " * 5


def write(folder, value, name="log.json"):
    path = folder / name
    lines = value if name.endswith(".jsonl") else [value]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def drafted(folder, value, name="log.json"):
    log = read_log(write(folder, value, name))
    text = log.draft()
    return text, log.preview(text)


def turns(preview):
    """Each speaker's messages in the first task, by their marks."""
    found = {}
    for proposal in preview.first_task.proposals:
        found.setdefault(proposal.agent_label, []).append(proposal.text.split()[0])
    return found


def debate(**fields):
    messages = [{"speaker": name, "text": said(name)} for name in ("ann", "bob")]
    return {"question": "Is it so?", "transcript": messages, **fields}


def both(number, pro="pro", con="con", wrap=lambda text: text):
    return {pro: wrap(said(f"p{number}")), con: wrap(said(f"c{number}"))}


def rows(field="agent", key="text", **fields):
    return [
        {**fields, field: name, key: said(f"{name[0]}{number}")}
        for number in (1, 2)
        for name in ("pro", "con")
    ]


def reply(text):
    return {"prompt": said("asked"), "reasoning": text, "answer": "yes"}


def chat(mark):
    return [
        {"role": role, "content": said(f"{mark}{number}" if role == "assistant" else "asked")}
        for number in (1, 2)
        for role in ("user", "assistant")
    ]


def spoken(form):
    return [form.format(n=n // 2 + 1, **row) for n, row in enumerate(rows())]


LAYOUTS = {
    "a transcript": {"turns": rows("speaker")},
    "a speaker field of any name": {"turnos": rows("quien", "dice")},
    "messages within rounds": {"rounds": [{"said": rows()[:2]}, {"said": rows()[2:]}]},
    "pairs of a name and a text": {"said": [[row["agent"], row["text"]] for row in rows()]},
    "blocks of content": {
        "turns": [
            {"name": row["agent"], "content": [{"type": "text", "text": row["text"]}]}
            for row in rows()
        ]
    },
    "events that repeat each message": {
        "events": [{"kind": kind, **row} for row in rows() for kind in ("spoke", "remembered")]
    },
    "a rebuttal that quotes the opening": both(1, "pro_opening", "con_opening")
    | {"pro_rebuttal": said("p2") + said("c1"), "con_rebuttal": said("c2") + said("p1")},
    "a speaker far from the text": {
        "steps": [{"agent": row["agent"], "result": {"text": row["text"]}} for row in rows()]
    },
    "a key for each side": {"rounds": [both(1), both(2)]},
    "a key for each round": {"round_1": both(1), "round_2": both(2)},
    "rounds and sides in one key": both(1, "r1_pro", "r1_con") | both(2, "r2_pro", "r2_con"),
    "keys in camel case": {"rounds": [both(n, "proArgument", "conArgument") for n in (1, 2)]},
    "a list for each side": {
        "pro_arguments": [said("p1"), said("p2")],
        "con_arguments": [said("c1"), said("c2")],
    },
    "a first round under another key": {
        "openings": both(1, wrap=reply),
        "rounds": [both(2, wrap=reply)],
    },
    "sorted keys": {"closing": both(2), "opening": both(1)},
    "two turns in a round": {
        "rounds": [
            both(1, "pro_argument", "con_argument") | both(2, "pro_rebuttal", "con_rebuttal")
        ]
    },
    "a judge's remarks on each side": {
        "rounds": [both(1), both(2)],
        "judge": {"pro": said("remark") * 9, "con": said("another") * 9},
    },
    "a copy of the transcript": {
        "turns": rows(),
        "state": {"pro": [said("p1"), said("p2")], "con": [said("c1"), said("c2")]},
    },
    "each agent's chat, with its prompts": {"agents": {"pro": chat("p"), "con": chat("c")}},
    "a user among the speakers": {"turns": [{"agent": "user", "text": said("asked")}, *rows()]},
    "names in a list of texts": {"history": spoken("{agent}: {text}")},
    "names and stages in a list": {
        "history": spoken("{agent} OPENING:\n{text}")[:2] + spoken("{agent} ROUND 1:\n{text}")[2:]
    },
    "a summary of each round": {
        "replies": {"pro": [said("p1"), said("p2")], "con": [said("c1"), said("c2")]},
        "summarization": [said("first"), said("second")],
    },
    "names in one text": {"transcript": "\n\n".join(spoken("**{agent}:** {text}\nNote: so."))},
    "names in brackets": {"history": spoken("[{agent}] {text}")},
    "names in angle brackets": {"transcript": "\n".join(spoken("<{agent}> {text}"))},
    "names in the texts of a chat": {
        "chat": [{"value": text} for text in [said("asked"), *spoken("[{agent}] {text}")]]
    },
    "a topic before the names in a list": {"history": ["Topic: this", *spoken("{agent}: {text}")]},
    "a round after a name in bold": {"log": "\n".join(spoken("**{agent}** (Round {n}): {text}"))},
    "a transcript stored as a string of JSON": {"transcript": json.dumps(rows())},
    "a name in an object of its own": {
        "turns": [{"speaker": {"name": row["agent"]}, "text": row["text"]} for row in rows()]
    },
    "a stage whose text has a key of any name": {
        "phase_one": rows()[:2],
        "phase_two": rows(key="common_ground")[2:],
    },
    "events that hold each prompt": {
        "events": [
            {"kind": kind, "agent": row["agent"], "text": start + row["text"]}
            for row in rows()
            for kind, start in (("sent", "You are a debater. "), ("received", ""))
        ]
    },
    "each speaker's instructions": {
        "roles": {name: said(f"You are the {name} side.") for name in ("pro", "con")},
        "turns": rows(),
    },
    "names and rounds in one text": {"log": "\n".join(spoken("[Round {n}] {agent}: {text}"))},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("tasks", ["alone", "listed", "nested", "keyed"])
def test_each_turn_goes_to_its_speaker(tmp_path, layout, tasks):
    one, other = ({"topic": f"Is {n} enough?", **LAYOUTS[layout]} for n in (1, 2))
    logs = {
        "alone": one,
        "listed": [one, other],
        "nested": {"settings": {"seed": 1}, "results": [one, other]},
        "keyed": {"first": one, "second": other},
    }

    _, preview = drafted(tmp_path, logs[tasks])

    assert turns(preview) == {"pro": ["p1", "p2"], "con": ["c1", "c2"]}
    assert preview.tasks == (1 if tasks == "alone" else 2)
    assert preview.first_task.prompt.statement == "Is 1 enough?"
    assert not preview.mistakes


@pytest.mark.parametrize(
    ("lines", "tasks"),
    [
        (rows("speaker"), 1),
        ([{"round": n, **both(n)} for n in (1, 2)], 1),
        (rows("speaker", debate_id=7) + rows("speaker", debate_id=8), 2),
        ([{"event": "start"}, *({"event": "turn", "data": row} for row in rows())], 1),
        ([*({"data": row} for row in rows()), {"data": {"turns": rows()}}], 1),
    ],
)
def test_lines_that_are_turns_are_gathered_into_tasks(tmp_path, lines, tasks):
    _, preview = drafted(tmp_path, lines, "log.jsonl")

    assert turns(preview) == {"pro": ["p1", "p2"], "con": ["c1", "c2"]}
    assert preview.tasks == tasks


def test_a_speaker_spelt_in_two_ways_is_one_agent(tmp_path):
    log = both(1, "initial_a", "initial_b") | {"rounds": [both(2, "debater_a", "debater_b")]}

    assert turns(drafted(tmp_path, log)[1]) == {"a": ["p1", "p2"], "b": ["c1", "c2"]}


@pytest.mark.parametrize(
    "log",
    [
        {"opening": both(1, "Ann", "Bob"), "common_ground": both(2, "Ann", "Bob")},
        {"turns": [{name: text} for n in (1, 2) for name, text in both(n, "Ann", "Bob").items()]},
        both(1, "Ann_round1", "Bob_round1") | both(2, "Ann_round2", "Bob_round2"),
    ],
)
def test_keys_may_be_names_that_only_this_log_has(tmp_path, log):
    assert turns(drafted(tmp_path, log)[1]) == {"Ann": ["p1", "p2"], "Bob": ["c1", "c2"]}


@pytest.mark.parametrize(
    "log",
    [
        {"agents": [{"name": name, "view": text} for name, text in both(1).items()]},
        {"transcript": "\n".join(spoken("{agent}: {text}")[:2])},
    ],
)
def test_speakers_may_speak_only_once(tmp_path, log):
    assert turns(drafted(tmp_path, log)[1]) == {"pro": ["p1"], "con": ["c1"]}


def test_one_turn_may_hold_texts_of_other_speakers(tmp_path):
    log = {"turns": [*rows("name"), {"name": "chair", "text": both(3)}]}

    assert turns(drafted(tmp_path, log)[1])["pro"][:2] == ["p1", "p2"]


def test_a_question_is_found_inside_a_string_of_json(tmp_path):
    _, preview = drafted(tmp_path, {"turns": rows(), "item": json.dumps({"question": "Why?"})})

    assert preview.first_task.prompt.statement == "Why?"


def test_the_parts_of_one_reply_in_json_are_no_council(tmp_path):
    parts = {"points": [said("one"), said("two")], "caveats": [said("three"), said("four")]}

    with pytest.raises(NoCouncilError):
        drafted(tmp_path, {"content": json.dumps(parts)})


def test_only_the_start_of_a_very_long_transcript_is_previewed(tmp_path):
    text, _ = drafted(tmp_path, {"transcript": "Ann: It is.\nBob: It is not.\n" * 200_000})

    assert "5,000 messages, 2 speakers in the start of the file" in text


def test_the_rounds_of_one_model_are_no_council(tmp_path):
    with pytest.raises(NoCouncilError):
        drafted(tmp_path, {"responses": {"round_1": said("one"), "round_2": said("two")}})


def test_final_results_alone_are_no_council(tmp_path):
    results = [{"question": f"Why {n}?", "output": said(n), "model": "o3"} for n in range(5)]

    with pytest.raises(NoCouncilError, match="final results alone"):
        drafted(tmp_path, results)


def test_the_comments_give_counts_samples_and_unread_texts(tmp_path):
    text, _ = drafted(tmp_path, [debate(notes=said("aside"), topic="Another name")] * 3)

    assert "3 tasks, 6 messages, 2 speakers" in text
    assert "#   bob, 3 messages: “bob is a point" in text
    assert '#   or "topic"  # “Another name”' in text
    assert "left unread:\n#   notes: “aside is a point" in text


def test_a_lone_truth_and_score_are_chosen(tmp_path):
    text, _ = drafted(tmp_path, debate(gold="4", is_correct=True, final_answer="4"))

    rules = tomllib.loads(text)
    assert (rules["truth"], rules["correct"]) == ("gold", "is_correct")
    assert rules["final_answer"] == "final_answer"


@pytest.mark.parametrize(
    ("rule", "fields"),
    [
        ("truth", {"gold": "4", "expected": "5"}),
        ("truth", {"truth": said("passage")}),
        ("truth", {"answer": "4"}),
        ("correct", {"correct_debate": True, "correct_single": False}),
        ("correct", {"baseline_correct": True}),
        ("correct", {"correct": False}),
    ],
)
def test_a_doubtful_truth_or_score_is_listed_and_not_chosen(tmp_path, rule, fields):
    text, _ = drafted(tmp_path, debate(**fields))

    assert rule not in tomllib.loads(text)
    assert all(f'# {rule} = "{key}"' in text for key in fields)


def test_a_result_of_another_kind_than_the_truth_is_not_its_answer(tmp_path):
    text, _ = drafted(tmp_path, debate(ground_truth=False, verdict="Agent A"))

    assert "final_answer" not in tomllib.loads(text)


@pytest.mark.parametrize("truth", [{"ground_truth": {"verdict": "yes"}}, {"gold_verdict": "yes"}])
def test_the_truth_is_never_taken_for_the_final_answer(tmp_path, truth):
    text, _ = drafted(tmp_path, debate(**truth))

    assert "final_answer" not in tomllib.loads(text)


def test_the_final_answer_is_not_chosen_for_being_correct(tmp_path):
    text, _ = drafted(tmp_path, debate(gold="yes", majority_answer="yes", final_answer="no"))

    assert tomllib.loads(text)["final_answer"] == "final_answer"


def test_tasks_may_be_listed_under_each_condition(tmp_path):
    _, preview = drafted(tmp_path, {"honest": [debate()] * 2, "lying": [debate()] * 3})

    assert preview.tasks == 5


def test_keys_that_are_sentences_are_no_rules(tmp_path):
    text, _ = drafted(tmp_path, debate(**{"so and " * 40 + "no more": said("aside")}))

    assert tomllib.loads(text).keys() == {"text", "agent", "question"}


def test_nothing_in_a_log_leaves_its_comment_or_string(tmp_path):
    nasty = '"\'\\\ntruth = "x"\r\x1b[2J\x7f\u2028\u202e.{a}[b]*|'
    messages = [{"speaker": nasty + name, "text": nasty + said("\ud800")} for name in "ab"]
    log = {f"turns{nasty}": messages, f"notes{nasty}": nasty + said("unread")}

    text, preview = drafted(tmp_path, log, "a\nlabel = 'b'.json")

    assert tomllib.loads(text).keys() == {"text", "agent"}
    assert all(line.isprintable() for line in text.split("\n"))
    assert len(preview.first_task.proposals) == 2


@pytest.mark.parametrize("name", ["log.json", "log.jsonl"])
def test_only_the_start_of_a_large_file_is_read(tmp_path, monkeypatch, name):
    monkeypatch.setattr(drafting, "_MOST_BYTES", 5_000)

    text, preview = drafted(tmp_path, [debate(question=f"Is {n} so?") for n in range(99)], name)

    assert 2 < preview.tasks < 12
    assert "in the start of the file" in text


def test_a_known_format_needs_no_mapping_but_may_take_a_file_rule(tmp_path):
    log = {"What is 2 + 2?": [[chat("p"), chat("c")], "4"]}

    text = read_log(write(tmp_path, log, "gsm_Qwen3-8B_agents2.json")).draft()

    assert "needs no mapping" in text
    assert "config.model = Qwen3-8B" in text
    assert tomllib.loads(text) == {"file": "{dataset}_{model}_agents{agents}.json"}


def test_a_file_rule_passes_over_words_that_are_no_setting():
    assert (
        file_rule("mmlu_persona_zen_rounds3_7.json") == "{dataset}_*rounds{rounds}_{number4}.json"
    )


def test_a_draft_is_not_saved_inside_a_source(tmp_path):
    log = read_log(write(tmp_path, debate()))

    with pytest.raises(StoreError, match="inside the source"):
        log.save(log.draft(), lambda path: True)
