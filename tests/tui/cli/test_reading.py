"""The reading commands. Those that take `source` run on both backends."""

import csv
import io
from datetime import UTC, datetime

import pytest

from tests.builders import LOCAL, START, Run, fair


@pytest.fixture
def several():
    today = (datetime.now(UTC) - START).days
    failed = Run("Moon base", "solo", "FAILED: timeout", day=today).propose(1, 0, "Dig", llm=LOCAL)
    partly = Run("Moon base", "mixed", day=2).propose(1, 0, "Dig").propose(2, 0, "Dig", llm=LOCAL)
    return fair(), partly, failed


def test_ls_gives_the_documented_keys(cli, source):
    [row] = cli("ls", source(run := fair()), "--json").json
    documented = "task_id status created_at prompt_name label models winner total_tokens cost_usd"
    assert [row[key] for key in documented.split()] == [
        *(run.id, "completed", "2026-01-15T09:00:00+00:00", "Village fair", "pair"),
        *(["claude-sonnet-4-5", "o3"], "planner_2", 11_000, pytest.approx(0.0365)),
    ]


@pytest.mark.parametrize(
    ("query", "labels"),
    [
        ("MOON", "solo mixed"),
        ("moon -solo", "mixed"),
        ("status:fail", "solo"),
        ("status:unfinished", "mixed"),
        ("model:llama label:mix", "mixed"),
        ('prompt:"village fair"', "pair"),
        ("since:7d", "solo"),
        ("since:2026-01-16", "solo mixed"),
        ("has:analysis", "pair"),
        ("-has:plan status:", "solo mixed"),
        ("cost>0.004", "mixed pair"),
        ("cost < $1", "pair"),
        ("tokens>=2.2k", "mixed pair"),
        ("duration>1m", "pair"),
    ],
)
def test_filters(cli, folder, several, query, labels):
    rows = cli("ls", folder(*several), "--filter", query, "--json").json
    assert [row["label"] for row in rows] == labels.split()


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("colour:red", "Unknown key “colour”"),
        ("since:soon", "7d"),
        ("cost>1,5", "cost>0.5"),
        ("has:x", "analysis"),
    ],
)
def test_a_wrong_filter_is_wrong_usage(cli, folder, query, message):
    assert message in cli("ls", folder(), "--filter", query, code=2).err


def test_csv_holds_no_formula_and_no_control_code(cli, folder):
    root = folder(Run('=HYPERLINK("x")', "\t@sum\x1b[2J", "-1+1"))
    [row] = csv.DictReader(io.StringIO(cli("ls", root, "--csv").out))
    assert (row["prompt_name"], row["status"]) == ('\'=HYPERLINK("x")', "'-1+1")
    assert (row["label"], row["total_tokens"]) == ("'    @sum^[[2J", "")


def test_show_prints_a_task_for_people(cli, source):
    run = fair()
    run.task["operator_note"] = "Run on a \x1b[2J laptop"
    out = cli("show", source(run), run.id[:6]).out
    for text in ("Agent 2 won 2–1, by 1 vote", "Hire a band", "Music makes", "a ^[[2J laptop"):
        assert text in out


def test_json_is_valid_even_with_nan_and_half_an_emoji(cli, folder):
    run = fair()
    run.proposals[0] |= {"raw_llm_response_text": "cut \ud83d", "score": float("nan")}
    shown = cli("show", folder(run), run.id, "--json").json
    assert (shown["proposals"][0]["score"], shown["problems"]) == (None, [])
    assert shown["proposals"][0]["raw_llm_response_text"] == "cut \ud83d"
    assert shown["winner_proposal_id"] == run.proposal(2, 2)["proposal_id"]


def test_usage_lists_calls_and_subtotals_them(cli, source):
    path = source(run := fair())
    first, *_, last = cli("usage", path, run.id, "--json").json
    assert list(first.values())[:13] == [
        *(run.id, "round 0", "agent 1", "anthropic", "claude-sonnet-4-5"),
        *(1000, 100, 1100, 0, 0, 0, 10, pytest.approx(0.0045)),
    ]
    assert (last["stage"], last["agent"]) == ("analysis: brief", "analyst")
    rows = cli("usage", path, "--by", "stage", "--json").json
    assert {row["stage"]: row["calls"] for row in rows} == {
        "round 0": 2,
        "round 1": 2,
        "round 2": 2,
        "vote": 3,
        "analysis": 1,
    }
    table = cli("usage", path, "--by", "model")
    assert "all analyst" in table.out
    assert "genai-prices" in table.err


def test_unreported_usage_is_null_and_never_zero(cli, source):
    run = Run().propose(1, 0, "A")
    run.proposals[0]["llm_call_info"] |= {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}
    [call] = cli("usage", path := source(run), "--json").json
    assert [call[key] for key in call if key.endswith(("_tokens", "_usd"))] == [None] * 7
    assert "$0" not in cli("ls", path).out + cli("usage", path).out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('["a/b"]\ninput = 1', "has no output price"),
        ('["a/b"]\ninput = "1"\noutput = 1', "as a number without quotes"),
        ('["a/b"]\ninput = -1\noutput = 1', "input should be dollars"),
        ('["a/b"]\ninput = 1\noutput = 1\ncached = 1', "unknown key cached"),
        ("[gpt-4.1]\ninput = 1\noutput = 1", "named in quotes"),
        ("[a/b]", "not valid TOML"),
    ],
)
def test_a_bad_price_file_is_explained(cli, folder, tmp_path, monkeypatch, text, message):
    (tmp_path / "p.toml").write_text(text)
    monkeypatch.setenv("SLOWTUI_PRICES", "p.toml")
    assert message in cli("ls", folder(), code=1).err


def test_diff_of_two_proposals(cli, source):
    run = fair()
    before, after = run.proposal(1, 0), run.proposal(1, 1)
    words = "diff", source(run), before["proposal_id"][:8], after["proposal_id"][:8]
    old, new = ([s["step_id"] for s in p["proposal_content"]["steps"]] for p in (before, after))
    assert [
        (c["change"], c["before"], c["after"], c["score"]) for c in cli(*words, "--json").json
    ] == [
        ("same", old[0], new[0], 1),
        ("same", old[1], new[1], 1),
        ("dropped", old[2], None, None),
        ("added", None, new[2], None),
    ]
    assert "+1 −1 (estimated)" in cli(*words).out


def test_diff_of_two_tasks(cli, source):
    one, other = fair(), fair(label="other")
    other.task["package_version"] = "0.2"
    result = cli("diff", source(one, other), one.id, other.id, "--json").json
    assert result["differences"] == [
        {"field": "configuration.label", "before": "pair", "after": "other"},
        {"field": "task.package_version", "before": None, "after": "0.2"},
    ]
    assert [step["change"] for step in result["steps"]] == ["same"] * 3


def test_search_sees_raw_exchanges_only_on_request_and_decoded(cli, source):
    path = source(run := fair())
    [hit] = cli("search", path, "MUSIC", "--json").json
    assert list(hit.values())[:4] == [
        run.id,
        run.votes[1]["vote_id"],
        "justification",
        "Music makes the evening.",
    ]
    assert cli("search", path, "CAFÉ", "--json").json == []
    hits = cli("search", path, "CAFÉ", "--raw", "--json").json
    assert [hit["field"] for hit in hits] == ["raw_llm_response_text"] * 6


def test_two_configurations_with_one_label_stay_apart(cli, folder):
    one, other = fair(), fair(day=1)
    other.task["configuration_key"] = other.configuration["configuration_key"] = "abcdef0123456789"
    groups = cli("stats", folder(one, other), "--json").json
    assert "pair (abcdef)" in [group["group"] for group in groups]


def test_a_wrong_path_gets_one_line_that_suggests_the_demo(cli):
    [message] = cli("no/such", code=1).err.splitlines()
    assert "no/such" in message
    assert "--demo" in message


def test_a_mistyped_command_gets_a_suggestion(cli):
    assert "`slowtui stats`" in cli("stast", code=1).err


def test_a_prompts_name_with_a_colon_finds_that_prompt_alone(cli, folder):
    runs = folder(fair("Migration: phase 2"), fair("Wedding: phase 2"))
    rows = cli("ls", runs, "--filter", "Migration: phase 2", "--json").json
    assert [row["prompt_name"] for row in rows] == ["Migration: phase 2"]


def test_search_and_check_print_csv_too(cli, folder):
    path = folder(run := fair(), Run("Broken", status="failed"))
    header, hit = cli("search", path, "Music makes", "--csv").out.splitlines()
    assert header == "task_id,record_id,field,excerpt"
    assert hit.startswith(f"{run.id},{run.votes[1]['vote_id']},")
    assert ",note,the run failed,failed" in cli("check", path, "--csv").out
