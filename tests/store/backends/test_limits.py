"""Input far past a limit, read under a cap on memory and time."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from slowtui.store.backends.postgres import queries
from tests.builders import fair

# Permissions bind root too, once it has given up the right to override them.
AS_ANYONE = (
    ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
)


def check_under_caps():
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    command = [*AS_ANYONE, Path(sys.executable).with_name("slowtui"), "check", "runs"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, timeout=30)
    assert (done.returncode, done.stderr[:7]) == (1, "Checked"), done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda p: p["proposal_content"].update(steps=[0] * 10**6), "the limit of 1,000"),
        (lambda p: p.update(source_proposal_ids=[None] * 10**6), "the limit of 2,000"),
    ],
)
def test_a_huge_list_is_refused_quickly(folder, spoil, message):
    run = fair()
    spoil(run.proposals[0])
    folder(run)
    assert message in check_under_caps()


def test_a_million_records_are_refused_quickly(folder):
    root = folder(run := fair())
    (root / run.id / "votes.json").write_text(json.dumps([0] * 10**6))
    [line] = check_under_caps().splitlines()
    assert "1,000,000 records are more than the limit of 2,000" in line


def test_a_file_within_the_limit_that_would_exhaust_memory_is_refused(folder):
    root = folder(run := fair())
    (root / run.id / "votes.json").write_text("[" + "[]," * 30_000_000 + "0]")
    assert "votes.json: too large for the memory available" in check_under_caps()


def test_an_unreadable_file_or_folder_is_damage(folder):
    root = folder(run := fair(), other := fair("Other"), index=False)
    (root / run.id / "plan.json").chmod(0)
    os.rename(root / other.id, root / "renamed")
    (root / "renamed").chmod(0)
    found = check_under_caps()
    (root / "renamed").chmod(0o700)
    assert f"{run.id[:8]}  plan.json: cannot be read: Permission denied" in found
    assert "renamed   task.json: cannot be read: Permission denied" in found


def test_an_oversized_row_stays_on_the_server(cli, filled, monkeypatch):
    run = fair()
    run.votes[0]["raw_llm_prompt_text"] = "x" * 20_000
    path = filled(run)
    monkeypatch.setattr(queries, "MAX_FILE_BYTES", 10_000)
    shown = cli("show", path, run.id, "--json").json
    assert len(shown["votes"]) == 2
    assert "larger than the limit" in shown["problems"][0]["message"]
