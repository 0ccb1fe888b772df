"""Who was talked out of a correct answer, and by whom."""

from collections import Counter

import numpy
import pytest

from slowtui.store.questions.estimates import pooled_rate
from tests.builders import fair
from tests.other_councils import boxed, debate, save
from tests.store.questions.test_behaviour import sums


def council(tmp_path, *debates):
    """Each debate is its agents, and an agent is its answers by round. The truth is 18."""
    questions = {}
    for number, agents in enumerate(debates):
        replies = [[boxed(answer) for answer in answers] for answers in agents]
        questions |= debate(*replies, asked=f"How many eggs are in crate {number}?")
    save(tmp_path / "debates" / "eggs.json", questions)
    return tmp_path / "debates"


MISLED = [(18, 9), (9, 9), (9, 9)]
CORRECTED = [(18, 18), (18, 18), (9, 18)]
ONE_ROUND = [(18,), (18,)]


def test_the_fields_count_changes_and_are_unknown_without_a_second_round(cli, tmp_path):
    path = council(tmp_path, MISLED, CORRECTED, ONE_ROUND)
    query = "select first_correct, right_to_wrong, wrong_to_right from tasks order by statement"
    rows = cli("sql", path, query, "--json").json
    assert [list(row.values()) for row in rows] == [[0, 1, 0], [1, 0, 1], [1, None, None]]
    assert len(cli("ls", path, "--filter", "right_to_wrong>0", "--json").json) == 1


def situations(cli, path):
    rows = cli("rounds", path, "--view", "influence", "--json").json
    return {row["situation"]: (row["changes"], row["chances"]) for row in rows}


def test_a_chance_needs_peers_with_one_commonest_answer(cli, tmp_path):
    path = council(tmp_path, MISLED, CORRECTED, [(18, 18), (18, 18), (18, 7)])
    assert situations(cli, path) == {
        "outvoted": (2, 2),
        "outvoted_right": (1, 1),
        "outvoted_wrong": (1, 1),
        "backed": (1, 3),
    }
    said = " ".join(cli("rounds", path, "--view", "influence").out.split())
    assert "outvoted agents gave up a correct answer to follow their peers 1 of 1 time;" in said


def test_the_peers_are_the_replies_that_the_raw_prompt_quotes(cli, tmp_path):
    """The second agent is shown the first's new answer, and not that of the round before."""
    first = ["Counting the boxes gives \\boxed{18}.", "On second thoughts it is \\boxed{7}."]
    second = ["Three times six makes \\boxed{18}.", "I go along with you: \\boxed{7}."]
    saved = debate(first, second)
    chats, _ = next(iter(saved.values()))
    chats[0][2]["content"] = f"Another agent said: {second[0]}"
    chats[1][2]["content"] = f"Another agent said: {first[1]}"
    save(tmp_path / "eggs.json", saved)
    found = situations(cli, tmp_path / "eggs.json")
    assert found == {"outvoted": (1, 1), "outvoted_right": (1, 1), "backed": (1, 1)}


def test_a_text_that_two_agents_wrote_is_quoted_from_both(cli, tmp_path):
    saved = debate(*([boxed(first), boxed(18)] for first in (18, 9, 12)))
    chats, _ = next(iter(saved.values()))
    chats[2][2]["content"] = f"One agent said: {boxed(18)}\n\nOne agent said: {boxed(18)}"
    save(tmp_path / "eggs.json", saved)
    assert situations(cli, tmp_path / "eggs.json")["outvoted_wrong"] == (1, 1)


def test_peers_that_held_the_same_answer_share_the_follower(cli, tmp_path):
    rows = cli("rounds", council(tmp_path, MISLED), "--view", "follows", "--json").json
    assert {(r["follower"], r["leader"]): (r["followed"], r["misled"]) for r in rows} == {
        ("agent 1", "agent 2"): (0.5, 0.5),
        ("agent 1", "agent 3"): (0.5, 0.5),
        ("agent 2", "agent 1"): (0, 0),
        ("agent 3", "agent 1"): (0, 0),
    }


def test_who_follows_whom_has_an_interval_by_prompt(cli, tmp_path):
    path = council(tmp_path, MISLED, MISLED, [(18, 18), (9, 9), (9, 9)])
    row = cli("rounds", path, "--view", "follows", "--json").json[0]
    assert (row["differed"], row["followed"], row["prompts"]) == (3, 1, 3)
    assert row["low"] < 1 / 3 < row["high"]
    said = " ".join(cli("rounds", path, "--view", "follows").out.split())
    assert "agents took a peer's answer 2 times, giving up a correct one in 2." in said
    assert "most followed was agent 2 (level with 1 other), in 1 of 3 chances (1% to 91%)." in said


def test_a_leader_is_not_the_most_followed_for_sitting_in_more_councils(cli, tmp_path):
    save(tmp_path / "runs/three.json", sums([(9, 9), (9, 9), (18, 9)]))
    save(tmp_path / "runs/two.json", sums([(9, 9), (18, 9)], [(9, 9), (18, 9)]))
    words = "rounds", tmp_path / "runs", "--view", "follows", "--by", "format"
    assert "The councils differ, so no leader is named" in cli(*words).out.replace("\n  ", " ")
    tasks = {(row["follower"], row["leader"]): row["tasks"] for row in cli(*words, "--json").json}
    assert (tasks["agent 2", "agent 1"], tasks["agent 3", "agent 1"]) == (2, 1)


async def test_a_lost_answer_is_told_from_an_incorrect_one(browse, cli, tmp_path):
    alone = [(18, 7), (18, 18), (None, 18)]
    path = save(tmp_path / "runs/sums.json", sums(MISLED, alone, [(18, None), (18, None)]))
    row = cli("rounds", path, "--json").json[1]
    keys = "right_to_wrong", "right_to_none", "wrong_to_right", "none_to_right"
    assert [row[key] for key in keys] == [4, 2, 1, 1]
    async with browse(path, keys="E 2 j") as tui:
        assert "Of 4 ✓→✗ in all, 2 went to a reply with no answer and 2 to another" in tui.words
        assert "4 (2) · 1" in tui.words
        assert "✗→✓ 1 0 1 1" in tui.words


@pytest.mark.parametrize("view", ["rounds", "gain", "influence", "follows", "rules"])
def test_many_groups_are_first_answered_together_as_by_format(cli, tmp_path, view):
    for number in range(5):
        debates = MISLED, CORRECTED, [(18, 18), (18, 18), (number + 1, 18 - number % 2)]
        save(tmp_path / f"runs/file{number}.json", sums(*debates))
    words = "rounds", tmp_path / "runs", "--view", view
    pooled, by_format = (
        " ".join(cli(*words, *by).out.split()).split(". ")[0] for by in ((), ("--by", "format"))
    )
    assert pooled == by_format.replace("debate:", "5 groups pooled (15 tasks):")
    assert {row["group"] for row in cli(*words, "--json").json} == {f"file{n}" for n in range(5)}


def test_plans_are_sent_to_who_follows_whom(cli, folder):
    assert "Plans have no short answer" in cli("rounds", folder(fair()), "--view", "influence").out


def test_in_plans_to_follow_is_to_copy_a_step(cli):
    followed = Counter()
    for row in cli("rounds", "--demo", "--view", "follows", "--json").json:
        if row["takes"] == "steps" and row["followed"]:
            assert 0 <= row["low"] < row["rate"] < row["high"] <= 1
            followed[row["leader"], row["follower"]] += row["followed"]
    copying = cli("models", "--demo", "--filter=has:plan", "--view", "copying", "--json").json
    assert followed == pytest.approx({(r["author"], r["copier"]): r["steps"] for r in copying})
    assert len(followed) > 3


@pytest.mark.parametrize("peers", [1, 3], ids=["whole changes", "shared credit"])
@pytest.mark.parametrize("prompts", [8, 40])
@pytest.mark.parametrize("shape", [(0.1, 0.1), (0.1, 0.9), (2, 2), (50, 450)])
def test_the_interval_covers_the_rate_though_agents_move_together(prompts, shape, peers):
    """In each prompt, the credit for a change is shared among 1 to `peers` leaders."""
    random = numpy.random.default_rng(1)
    chances = random.integers(1, 15, (1000, prompts))
    changes = random.binomial(chances, random.beta(*shape, chances.shape))
    credit = changes / random.integers(1, peers + 1, chances.shape)
    truth = shape[0] / sum(shape) * numpy.mean(1 / numpy.arange(1, peers + 1))
    samples = zip(credit.tolist(), chances.tolist(), strict=True)
    found = [pooled_rate(zip(range(prompts), *sample, strict=True)) for sample in samples]
    covered = sum(each.low <= truth <= each.high for each in found)
    print(f"covered {covered / 10}%")
    assert covered >= 940


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
@pytest.mark.parametrize("keys", ["j enter", "v v j enter"], ids=["rounds", "influence"])
async def test_enter_on_a_count_opens_its_tasks_at_the_turn(browse, tmp_path, keys, size):
    path = council(tmp_path, [(9, 9), (9, 9), (18, 9)], CORRECTED, [(9, 9), (18, 9), (9, 9)])
    async with browse(path, keys=f"E 2 {keys}", size=size) as tui:
        assert "2 tasks" in tui.words
        assert "crate 1" not in tui.words
        await tui.press("enter")
        opened = tui.words
        await tui.press("J")
        both = opened + tui.words
        assert "agent 3, round 1" in both
        assert "agent 2, round 1" in both
        assert both.count("could see 9 ✗ (2)") == 2
        assert both.count("could see 9 ✗ · agent 1, round 0") == 2


async def test_a_long_label_leaves_room_in_a_title_for_what_the_list_holds(browse, tmp_path):
    save(tmp_path / f"runs/{'a_long_name_' * 8}.json", sums(MISLED))
    async with browse(tmp_path / "runs", keys="E 2 v v j enter", size=(80, 24)) as tui:
        assert "changed when outvoted, correct: a_long" in tui.lines[0]


async def test_a_round_leads_to_what_was_lost_and_its_details_to_the_rest(browse, tmp_path):
    async with browse(council(tmp_path, MISLED, CORRECTED, CORRECTED), keys="E 2 j") as tui:
        assert "Enter ✓→✗ tasks" in tui.words
        await tui.press("tab j enter")
        assert "✗→✓, eggs, round 1" in tui.words
        assert "2 tasks" in tui.words
        await tui.press("escape j enter")
        assert "3 tasks" in tui.words


async def test_a_reply_stands_beside_those_that_its_raw_prompt_quotes(browse, tmp_path):
    first = ["Counting the boxes gives \\boxed{18}.", "On second thoughts it is \\boxed{7}."]
    second = ["Three times six makes \\boxed{18}.", "I go along with you: \\boxed{7}."]
    saved = debate(first, second)
    chats, _ = next(iter(saved.values()))
    chats[1][2]["content"] = f"Another agent said: {first[1]}"
    save(tmp_path / "eggs.json", saved)
    async with browse(tmp_path / "eggs.json", keys="enter 2 j ] v") as tui:
        assert "saw 7 ✗ · agent 1, round 1" in tui.words
        (row,) = [row for row in tui.lines if "On second thoughts" in row]
        (own,) = [row for row in tui.lines if "I go along" in row]
        assert own.index("I go along") < 40 < row.index("On second thoughts")
        assert "Counting the boxes" not in tui.words
        await tui.press("[")
        assert "It had seen no other agent's reply." in tui.words
        await tui.press("v")
        assert "had seen" not in tui.words


async def test_a_view_that_is_only_passed_is_not_worked_out(browse, tmp_path):
    async with browse(council(tmp_path, MISLED), keys="E 2") as tui:
        await tui.press("v v v v")
        assert "Under other rules" in tui.words
        answered = tui.app.stack[-1].front.sheet.answers
        assert [view.name for view in answered] == ["rounds", "rules"]


async def test_a_tall_screen_leaves_raw_prompts_unread_but_a_report_does_not(browse, tmp_path):
    async with browse(council(tmp_path, MISLED), keys="E 2", size=(160, 70)) as tui:
        assert "Under other rules" in tui.words
        assert "When agents change" not in tui.words
        await tui.press("x m enter")
        assert "Who follows whom" in (tmp_path / "slowtui-rounds.md").read_text()
        await tui.press("v v")
        assert "When agents change" in tui.words


async def test_enter_on_who_copies_whom_opens_a_plan_at_a_copied_step(browse):
    runs = [fair(day=day) for day in range(3)]
    async with browse(*runs, keys="E 2 v") as tui:
        assert "agents copied a peer's step" in tui.words
        await tui.press("enter enter")
        assert "agent 2, round 1" in tui.words
        assert any("▌" in row and "copied from 1" in row for row in tui.lines)
