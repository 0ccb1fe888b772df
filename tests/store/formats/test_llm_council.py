from datetime import UTC, datetime

import pytest

from slowtui.store.backends.source import Source
from slowtui.store.derive.checks import find_problems
from slowtui.store.derive.tally import verdict
from slowtui.store.model.summary import summarize
from slowtui.store.sources.collection import listed_tasks
from slowtui.store.sources.store import Store
from tests.other_councils import (
    ANSWERS,
    KETTLE,
    MEMBERS,
    SYNTHESIS,
    conversation,
    question,
    read,
    reply,
    review,
    save,
)

ASH, BEECH, CHERRY = MEMBERS


@pytest.fixture
def runs_of(tmp_path):
    return lambda value: read(tmp_path / "conversation.json", value)


@pytest.fixture
def run_of(runs_of):
    return lambda answered: runs_of(conversation(question(), answered))[0]


def scores(run):
    return [(c.model, run.election.score(c)) for c in run.election.ranked]


def letters(run):
    return [proposal.alias for proposal in run.proposals]


def problems(run):
    return [str(problem) for problem in find_problems(run)]


def test_letters_lead_back_to_models_and_the_lowest_mean_rank_is_first(run_of):
    run = run_of(reply())
    assert scores(run) == [(CHERRY, 1.33), (ASH, 2), (BEECH, 2.67)]
    assert verdict(run.election) == "zenith/cherry ranked first, mean rank 1.33"
    assert run.winner.text == ANSWERS[2]
    assert (run.outcome.kind, run.outcome.text) == ("synthesised", SYNTHESIS)
    assert (run.outcome.llm.model, run.outcome.correct) == ("acme/chair", None)
    assert problems(run) == []


def test_a_time_with_no_zone_is_utc(run_of):
    assert run_of(reply()).head.created_at == datetime(2026, 1, 15, 9, 0, 0, 1, UTC)


def test_a_member_that_failed_shifts_the_letters_and_still_votes(run_of):
    answered = reply(rankings=("BA", "BA", "AB"), answers=ANSWERS[:2])
    answered["stage1"][0]["model"], answered["stage1"][1]["model"] = BEECH, CHERRY
    run = run_of(answered)
    assert scores(run) == [(CHERRY, 1.33), (BEECH, 1.67)]
    assert [vote.voter for vote in run.votes[1:]] == [p.agent for p in run.proposals]
    assert (summarize(run).agents, summarize(run).voters) == (2, 3)
    assert run.head.label == ", ".join(MEMBERS)


def test_one_model_in_two_seats_is_two_voters(run_of):
    run = run_of(reply(members=(ASH, ASH, BEECH)))
    assert [vote.voter for vote in run.votes] == [p.agent for p in run.proposals]
    assert run.head.label == f"{ASH}, {ASH}, {BEECH}"


def sittings(folder, *replies):
    """One conversation a day."""
    for day, answered in enumerate(replies, 10):
        chat = conversation(
            question(), answered, name=f"{folder.name} {day}", created_at=f"2026-01-{day}T09:00"
        )
        save(folder / f"{day}.json", chat)
    return folder


WHOLE = reply()
SHORT = reply(rankings=("AB", "AB"), members=(ASH, BEECH))


@pytest.mark.parametrize(
    ("replies", "configurations"),
    [
        ([WHOLE, SHORT], 1),
        ([SHORT, SHORT, WHOLE], 1),
        ([WHOLE, SHORT, SHORT, SHORT, WHOLE, SHORT, WHOLE], 1),
        ([WHOLE, SHORT, SHORT, SHORT], 2),
        ([WHOLE, SHORT | {"stage3": {"model": "zenith/chair", "response": SYNTHESIS}}], 2),
        ([WHOLE, reply(rankings=("AB", "AB"), members=(ASH, "acme/oak"))], 2),
        ([WHOLE, reply(rankings=("A",), members=(ASH,))], 2),
        ([WHOLE, SHORT | {"stage1": [answer | {"error": None} for answer in SHORT["stage1"]]}], 2),
    ],
)
def test_losing_a_member_makes_no_new_council_but_a_change_does(tmp_path, replies, configurations):
    tasks = listed_tasks(Store([Source.at(sittings(tmp_path / "chats", *replies))]))
    assert len(tasks) == len(replies)
    assert len({(task.configuration_key, task.label) for task in tasks}) == configurations


def test_a_lost_member_is_noted_once_another_run_shows_the_whole_council(cli, tmp_path):
    chats = sittings(tmp_path / "chats", SHORT)
    assert cli("ls", chats, "--json").json[0]["label"] == f"{ASH}, {BEECH}"
    save(chats / "later.json", conversation())
    assert [row["label"] for row in cli("ls", chats, "--json").json] == [", ".join(MEMBERS)] * 2
    assert f"{CHERRY}: neither answered nor voted" in cli("check", chats).out


def test_councils_in_different_folders_are_never_joined(cli, tmp_path):
    sittings(tmp_path / "chats/two", SHORT)
    sittings(tmp_path / "chats/three", WHOLE)
    assert len({row["label"] for row in cli("ls", tmp_path / "chats", "--json").json}) == 2


def test_messy_ballots_count_as_their_writer_counts_them_and_are_flagged(run_of):
    run = run_of(reply(rankings=("ABAAA", "EB", "")))
    assert scores(run) == [(BEECH, 2), (ASH, 3.25), (CHERRY, None)]  # cleaned, A would lead
    ash, beech, cherry = problems(run)
    assert "repeats Response A and ranks only 2 of 3" in ash
    assert "names Response E, which is no candidate" in beech
    assert cherry.startswith("zenith/cherry: invalid vote")


def test_a_tie_keeps_the_order_of_first_mention_and_nobody_is_first(run_of):
    run = run_of(reply(rankings=("CBA", "BCA")))
    assert scores(run)[:2] == [(CHERRY, 1.5), (BEECH, 1.5)]
    assert (run.outcome.tie, run.winner, summarize(run).winner_model) == (True, None, None)


@pytest.mark.parametrize("blank", [None, ""])
def test_a_blank_answer_keeps_its_letter(run_of, blank):
    run = run_of(reply(answers=(blank, *ANSWERS[1:])))
    assert letters(run) == ["Response A", "Response B", "Response C"]


@pytest.mark.parametrize("text", ["Error: Unable to generate final synthesis.", "Error: Timeout."])
def test_a_chairmans_failure_is_no_answer(run_of, text):
    run = run_of(reply(stage3={"model": "acme/chair", "response": text}))
    assert (run.state, run.outcome.kind) == ("failed", "none")
    assert text in run.failure
    assert run.winner.llm.model == CHERRY


def test_an_answer_about_an_error_is_no_failure(run_of):
    text = "Error: E21 means limescale.\n\nDescale the kettle."
    assert run_of(reply(stage3={"model": "acme/chair", "response": text})).state == "complete"


@pytest.mark.parametrize(
    "chairman",
    [
        {"model": "acme/chair", "response": "Error: Unable to generate final synthesis."},
        {"model": "error", "response": "All models failed to respond."},
    ],
)
def test_a_council_with_no_answers_failed(run_of, chairman):
    run = run_of(reply(rankings=(), answers=(), stage3=chairman))
    assert (run.state, run.outcome.kind, run.head.configuration_key) == ("failed", "none", "")


def test_a_new_conversation_has_no_runs(runs_of):
    assert runs_of(conversation() | {"messages": []}) == []


def test_each_question_is_a_run_with_its_own_letters_and_title(runs_of):
    again = reply(members=MEMBERS[::-1])
    first, second = runs_of(
        conversation(question(), reply(), question("And an iron?"), again, title="Limescale")
    )
    assert [run.head.title for run in (first, second)] == ["Limescale", "And an iron?"]
    assert [run.winner.llm.model for run in (first, second)] == [CHERRY, ASH]
    assert first.task_id != second.task_id


def test_an_unanswered_question_is_unfinished_and_keeps_its_id_when_answered(runs_of):
    aborted, waiting = runs_of(conversation(question(), question()))
    assert [run.state for run in (aborted, waiting)] == ["unfinished", "unfinished"]
    assert waiting.head.title == KETTLE
    _, answered = runs_of(conversation(question(), question(), reply()))
    assert (answered.task_id, answered.state) == (waiting.task_id, "complete")


def test_a_conversation_is_found_whatever_the_order_of_its_keys(runs_of):
    [run] = runs_of(dict(sorted(conversation(question()).items())))
    assert run.prompt.statement == KETTLE


@pytest.mark.parametrize("named", [str, lambda model: {"model": model, "display_index": 0}])
def test_a_saved_label_map_comes_before_position(run_of, named):
    saved = {"Response A": named(CHERRY), "Response B": named(ASH), "Response C": named(BEECH)}
    run = run_of(reply(metadata={"label_to_model": saved}))
    assert scores(run) == [(BEECH, 1.33), (CHERRY, 2), (ASH, 2.67)]


def test_a_fork_keeps_a_failed_member_without_a_letter(run_of):
    answered = reply(rankings=("BA", "BA"))
    answered["stage1"][0] |= {"response": None, "error": True, "error_message": "Rate limit"}
    run = run_of(answered)
    assert letters(run) == ["", "Response A", "Response B"]
    assert run.winner.llm.model == CHERRY
    assert problems(run) == ["acme/ash, round 0: gave no answer: Rate limit"]


def test_a_fork_may_stop_after_the_answers(run_of):
    run = run_of(reply(stage2=None, stage3=None, metadata={"execution_mode": "chat_only"}))
    assert (run.state, len(run.proposals), run.votes) == ("complete", 3, [])
    assert run.outcome.kind == "none"


def test_a_fork_marks_a_failed_turn(run_of):
    assert run_of(reply(rankings=(), answers=(), error="No key")).failure == "No key"


def test_a_fork_counts_points_and_the_highest_is_first(run_of):
    answered = reply()
    for answer, letter in zip(answered["stage1"], "ABC", strict=True):
        answer["display_id"] = f"Model {letter}"
    answered["stage2"] = [
        {
            "reviewer_model": model,
            "raw_text": "{}",
            "ranking": [f"Model {letter}" for letter in order],
            "justification": {"Model B": "Gentle."},
        }
        for model, order in zip(MEMBERS, ("BCA", "BAC", "CBA"), strict=True)
    ]
    run = run_of(answered)
    assert scores(run) == [(BEECH, 8), (CHERRY, 6), (ASH, 4)]
    assert run.votes[0].justification == "**Model B:** Gentle."


def test_a_saved_aggregate_comes_before_ours(run_of):
    saved = [{"model": BEECH, "average_rank": 1.0}, {"model": ASH, "average_rank": 2.0}]
    run = run_of(reply(metadata={"aggregate_rankings": saved}))
    assert scores(run) == [(BEECH, 1), (ASH, 2), (CHERRY, None)]


def test_a_fork_nests_the_council_among_other_chats(runs_of):
    nested = {
        "messages": [],
        "prompt_engineering": {"messages": [question("Help")], "finalized_prompt": "Descaling"},
        "council_deliberation": {"messages": [question(), reply()]},
    }
    [run] = runs_of(conversation() | nested)
    assert (run.head.title, run.prompt.statement) == ("Descaling", KETTLE)
    assert run.winner.llm.model == CHERRY


def test_a_forks_voters_need_not_be_authors(run_of):
    run = run_of(reply(stage2=[review("outside/judge", "BAC") | {"role": "critic"}]))
    assert (run.votes[0].name, run.winner.llm.model) == ("outside/judge", BEECH)


@pytest.mark.parametrize(
    ("variant", "cause"),
    [
        ({"stage2": [{"model": ASH, "ranking": "B is best"}]}, "has no parsed_ranking"),
        ({"metadata": {"label_to_model": {"Response A": "nobody"}}}, "a model with no answer"),
        ({"metadata": {"aggregate_rankings": [{"model": ASH, "elo": 9}]}}, "average_rank"),
        ({"answers": ("", "Lemon.", "Acid."), "metadata": {}}, "which letter is whose"),
        ({"stage1": {ASH: "Vinegar."}}, "stage1"),
    ],
)
def test_an_unknown_variant_is_refused_by_name_and_spoils_no_other_run(runs_of, variant, cause):
    odd, good = runs_of(conversation(question(), reply(**variant), question(), reply()))
    [problem] = problems(odd)
    assert "a variant of llm-council that slowtui cannot read" in problem
    assert cause in problem
    assert (odd.head.status, odd.winner, summarize(odd).votes) == ("unreadable", None, None)
    assert good.state == "complete"
