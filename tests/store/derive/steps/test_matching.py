"""The step pairs are model-written and model-labelled. `continues` is the earlier step, if any.

The method was developed with both files in view, so they guard it and do not measure it.
"""

import json
import os
import random
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

import pytest

from slowtui.store.derive.steps.matching import Match, Matcher, match_steps

Step = namedtuple("Step", "title description", defaults=[""])
AUDIT = Step("Audit the schema", "List every table and index.")
NOTIFY = Step("Notify customers", "Send an email a week ahead.")


def pairs(before, after):
    return [(match.before, match.after) for match in match_steps(before, after)]


def certain_pairs(before, after):
    matches = match_steps(before, after)
    return [(match.before, match.after) for match in matches if not match.uncertain]


def revisions(name):
    for plan in json.loads(Path(__file__).with_name(name).read_text(encoding="utf-8")):
        before, after = (
            [Step(step["title"], step["description"]) for step in plan[side]]
            for side in ("before", "after")
        )
        origins = [step["continues"] for step in plan["after"]]
        yield before, after, {(i, j) for j, i in enumerate(origins) if i is not None}


def f1(cases, find=pairs):
    results = [(set(find(before, after)), right) for before, after, right in cases]
    agreed = sum(len(found & right) for found, right in results)
    return 2 * agreed / sum(len(found) + len(right) for found, right in results)


@pytest.mark.parametrize("name", ["step_pairs.json", "more_step_pairs.json"])
def test_reworded_steps_are_recognised(name):
    assert f1(revisions(name)) >= 0.9


@pytest.mark.parametrize("name", ["step_pairs.json", "more_step_pairs.json"])
def test_most_reworded_steps_are_certain(name):
    assert f1(revisions(name), find=certain_pairs) >= 0.8


def test_steps_are_found_in_a_pool_of_other_plans():
    cases = list(revisions("step_pairs.json"))
    others = [step for before, _, _ in revisions("more_step_pairs.json") for step in before]
    assert f1((before + others, after, right) for before, after, right in cases) >= 0.9


def test_moved_steps_score_one_and_edited_steps_less():
    shouted = Step(AUDIT.title.upper(), AUDIT.description.upper())
    moved, edited = match_steps([AUDIT, NOTIFY], [NOTIFY, shouted])
    assert moved == Match(before=1, after=0, score=1.0, uncertain=False)
    assert edited[:2] == (0, 1)
    assert 0.9 < edited.score < 1


def test_empty_plans_and_blank_steps():
    assert pairs([], []) == pairs([AUDIT], []) == pairs([], [AUDIT]) == []
    assert pairs([Step(""), Step("", "?")], [Step("", "!"), Step("")]) == [(0, 1)]


def test_a_one_step_plan_is_reworded_or_replaced():
    assert pairs([AUDIT], [Step("Schema audit", "Catalogue tables and indexes.")]) == [(0, 0)]
    assert pairs([AUDIT], [NOTIFY]) == []


def test_duplicates_pair_in_order_even_when_edited():
    assert pairs([AUDIT, NOTIFY, AUDIT], [AUDIT] * 3) == [(0, 0), (2, 1)]
    edited = AUDIT._replace(title="Audit our schema")
    assert pairs([AUDIT] * 5, [edited] * 5) == [(i, i) for i in range(5)]


def test_a_number_and_boilerplate_do_not_make_the_same_step():
    def plan(*jobs):
        return [Step(f"Step {n}: {job}", f"Carry out: {job}") for n, job in enumerate(jobs)]

    assert pairs(plan("Dig", "Sow", "Water"), plan("Dig", "Sow", "Fence")) == [(0, 0), (1, 1)]
    assert pairs([Step("Step 1", "Dig beds")], [Step("Step 1", "Buy seed")]) == []


def test_a_kept_title_outlives_a_new_description():
    rewritten = AUDIT._replace(description=" ".join(f"item{n}" for n in range(300)))
    assert certain_pairs([NOTIFY, AUDIT], [rewritten]) == [(1, 0)]


def test_different_steps_of_one_project_are_not_certain():
    first_month = [
        Step("Add the loan endpoint", "Let library members borrow a book through the API."),
        Step("Import the catalogue", "Load every book record from the old library system."),
        Step("Send overdue reminders", "Email members whose book is past its due date."),
        Step("Register members", "Let new members sign up for a library card."),
    ]
    second_month = [
        Step("Collect reviews", "Let library members rate and discuss a book."),
        Step("Print shelf labels", "Make a barcode for every book in the library."),
        Step("Send the newsletter", "Email members about library events each month."),
        Step("Reserve study rooms", "Show members which library rooms are free."),
    ]
    assert pairs(first_month, second_month) != []
    assert certain_pairs(first_month, second_month) == []


def test_a_sibling_is_uncertain_beside_a_reworded_step_that_is_certain():
    before = [
        Step("Export invoices", "Write the invoices of the billing service to a monthly file."),
        Step("Refund payments", "Return card payments that the billing service took twice."),
        AUDIT,
    ]
    after = [
        Step("Archive receipts", "Move old receipts out of the billing service to cold storage."),
        Step("Chart revenue", "Plot monthly income from invoices and card payments."),
        Step("Schema audit", "List each table and index."),
    ]
    sibling, reworded = match_steps(before, after)
    assert sibling.uncertain
    assert (reworded.before, reworded.after, reworded.uncertain) == (2, 2, False)


FIRST_SPRINT = [
    Step("Ban a player", "An admin command that bans a player from the game."),
    Step("Draw the board", "Show tiles and pieces in a browser window."),
    Step("Keep high scores", "Save the ten best results on disk."),
    Step("Play music", "Loop a quiet tune during each match."),
]
LIST_SEASONS = Step(
    "List seasons", "A command for admins, printing when past leagues began or ended."
)


@pytest.mark.parametrize("copied", [[], [AUDIT, NOTIFY]])
def test_a_lone_likeness_between_different_plans_is_uncertain_even_beside_copied_steps(copied):
    second_sprint = [
        LIST_SEASONS,
        Step("Translate menus", "Offer French and Spanish wording."),
        Step("Accept payments", "Sell extra lives by card."),
        Step("Write documentation", "Explain installation for newcomers."),
    ]
    first, *_ = match_steps(FIRST_SPRINT + copied, second_sprint + copied)
    assert (first.before, first.after, first.uncertain) == (0, 0, True)


def test_as_weak_a_likeness_is_certain_where_the_whole_plan_was_reworded():
    reworded = [
        Step("Expel cheats", "A command for admins, removing whoever breaks our rules for good."),
        Step("Board drawing", "Show the pieces and tiles in the browser."),
        Step("High score table", "Save the best ten results to disk."),
        Step("Background music", "Loop a quiet tune in every match."),
    ]
    assert certain_pairs(FIRST_SPRINT, reworded) == [(i, i) for i in range(4)]


def test_a_step_equally_like_several_others_is_not_certain():
    before = [Step(f"Translate the manual into {name}") for name in ("Dutch", "Greek", "Czech")]
    after = [Step(f"Translate the manual into {name}") for name in ("Hindi", "Malay", "Farsi")]
    assert certain_pairs([*before, AUDIT], [*after, NOTIFY]) == []


def test_siblings_in_chinese_are_not_certain():
    before = [
        Step("开发订单接口", "为商城后台提供订单查询"),
        Step("开发库存页面", "在商城后台显示剩余库存"),
    ]
    after = [
        Step("审核用户评论", "在商城后台屏蔽违规留言"),
        Step("开发优惠活动", "为商城会员配置节日折扣"),
    ]
    assert certain_pairs(before, after) == []


def test_a_similar_title_makes_a_weak_match_certain():
    old = Step("Rotate signing keys", "Replace the secrets held in the vault every quarter.")
    details = (
        "Schedule a job that issues fresh credentials, warns their owners by chat, waits a "
        "fortnight, revokes stale ones and writes a compliance report for management."
    )
    retitled = Step("Rotate the signing keys", details)
    assert certain_pairs([old, AUDIT], [retitled, NOTIFY]) == [(0, 0)]


def test_half_an_emoji_and_control_codes_are_ignored():
    assert pairs([NOTIFY, AUDIT], [Step("\ud83dAudit\x00the\x1bschema", "\x07")]) == [(1, 0)]


def test_other_steps_that_a_matcher_knows_change_no_score():
    cases = list(revisions("step_pairs.json"))
    matcher = Matcher(step for before, after, _ in cases for step in (*before, *after))
    for before, after, _ in cases:
        assert matcher.match(before, after) == match_steps(before, after)


def test_every_run_gives_the_same_scores():
    script = (
        "from tests.store.derive.steps.test_matching import match_steps, revisions\n"
        "print([match_steps(a, b) for a, b, _ in revisions('step_pairs.json')])"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=Path(__file__).parents[4],
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    )
    assert first == second


@pytest.mark.parametrize(("steps", "words"), [(150, 50), (1000, 50), (2, 250_000)])
def test_large_reworded_plans_are_matched_in_full(steps, words):
    choose = random.Random(0).choices
    vocabulary = ["".join(choose("etaoinshrdlu", k=7)) for _ in range(2000)]
    before = [Step("", " ".join(choose(vocabulary, k=words))) for _ in range(steps)]
    after = [Step("Revised", step.description[100:]) for step in before]
    assert certain_pairs(before, after) == [(i, i) for i in range(steps)]
