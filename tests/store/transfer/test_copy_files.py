"""What a copy keeps of the source's files beyond their records, and what it says of the rest."""

import json
import stat
from decimal import Decimal

from tests.builders import Run, fair, write_folder, write_json

NUMBERS = "[0.12345678901234567890123, 1e400, -1E-400, 1e99999999999999999999, 2.5]"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def left_behind(result):
    lines = result.err.splitlines()
    return {line.removeprefix("Left behind: ") for line in lines if line.startswith("Left")}


def with_numbers(root, numbers):
    run = fair()
    run.task["scores"] = run.analyses[0]["content"]["scores"] = "NUMBERS"
    for path in write_folder(root, run).rglob("*.json"):
        path.write_text(path.read_text().replace('"NUMBERS"', numbers))
    return run


def test_long_numbers_keep_every_digit(cli, source, tmp_path):
    run, target = with_numbers(tmp_path / "origin", NUMBERS), source()
    cli("copy", "origin", target)
    assert "1 unchanged" in cli("copy", "origin", target).err
    cli("copy", target, "back")
    [analysis] = (tmp_path / "back" / run.id / "analyses").iterdir()
    for path in (tmp_path / "back" / run.id / "task.json", analysis):
        assert NUMBERS.replace(" ", "") in "".join(path.read_text().split())


def test_numbers_that_differ_only_in_a_late_digit_conflict(cli, tmp_path):
    with_numbers(tmp_path / "one", "0.12345678901234567890123")
    with_numbers(tmp_path / "other", "0.12345678901234567890124")
    assert "conflicts" in cli("copy", "one", "other", code=1).err


def test_a_column_that_would_round_a_number_refuses_the_task(cli, database, tmp_path):
    database.run("ALTER TABLE tasks ADD scores double precision")
    with_numbers(tmp_path / "origin", "0.12345678901234567890123")
    assert "cannot hold scores exactly" in cli("copy", "origin", database.settings(), code=1).err


def test_jsonb_may_respell_a_long_number(cli, database, tmp_path):
    database.run("ALTER TABLE tasks ADD scores jsonb")
    run = with_numbers(tmp_path / "origin", "1.2345678901234567890123e2")
    cli("copy", "origin", database.settings())
    cli("copy", database.settings(), "back")
    task = json.loads((tmp_path / "back" / run.id / "task.json").read_text(), parse_float=Decimal)
    assert task["scores"] == Decimal("123.45678901234567890123")


def test_a_private_file_stays_private_and_the_others_stay_readable(cli, folder, tmp_path):
    root = folder(run := fair())
    (root / run.id / "proposals.json").chmod(0o600)
    (root / run.id / "votes.json").chmod(0o640)
    cli("copy", root, "out")
    modes = [mode(tmp_path / "out" / run.id / f"{n}.json") for n in ("proposals", "votes", "plan")]
    assert modes == [0o600, 0o640, 0o644]


def test_a_private_folder_makes_every_copied_file_private(cli, folder, tmp_path):
    root = folder(run := fair())
    root.chmod(0o700)
    cli("copy", root, "out")
    assert {mode(path) for path in (tmp_path / "out").rglob("*.json")} == {0o600}
    assert mode(tmp_path / "out") == mode(tmp_path / "out" / run.id) == 0o700


def test_private_records_do_not_join_a_readable_file_or_index(cli, folder, tmp_path):
    target = folder(Run().propose(1, 0, "Pick a date", ("Book the hall", 1), "Bake cakes"))
    write_folder(tmp_path / "origin", run := fair(), Run("Secret")).chmod(0o700)
    assert "does not list 2 private tasks" in cli("copy", "origin", target).err
    assert mode(target / run.id / "proposals.json") == 0o600
    assert "Secret" not in (target / "index.json").read_text()


def test_what_is_not_copied_is_named(cli, folder):
    root = folder(run := fair(), headless := fair("Headless", "other"))
    (root / headless.id / "task.json").unlink()
    for name in ("README", ".DS_Store", f"{run.id}/report.html", f"{run.id}/analyses/notes.txt"):
        (root / name).write_text("mine")
    own = {f"{run.id}/report.html", f"{run.id}/analyses/notes.txt"}
    assert left_behind(cli("copy", root, "out")) == own | {
        "README",
        f"{headless.id}/",
        f"prompts/{headless.task['prompt_key']}.json",
        f"configurations/{headless.task['configuration_key']}.json",
    }
    assert left_behind(cli("copy", root, "out", run.id[:8])) == own
    assert left_behind(cli("copy", root / run.id, "out")) == own


def test_nothing_is_left_behind_of_clean_runs_however_they_are_nested(cli, tmp_path):
    write_folder(tmp_path / "all/may/runs", fair())
    write_folder(tmp_path / "all/june", Run("Other"))
    assert cli("copy", "all", "all/merged").err == "2 tasks: 2 copied.\n"


def test_a_file_that_many_tasks_have_is_named_once(cli, folder):
    runs = [Run(day=day) for day in range(6)]
    root = folder(*runs)
    for run in runs:
        (root / run.id / "log.txt").touch()
    assert left_behind(cli("copy", root, "out")) == {"log.txt, in the folders of 6 tasks"}


def test_links_out_of_the_source_are_named(cli, folder, tmp_path):
    root = folder(run := fair(), moved := Run("Moved"))
    write_json(tmp_path / "outside.json", {"analysis_id": "x1", "content": "Outside."})
    (root / run.id / "analyses/link.json").symlink_to(tmp_path / "outside.json")
    (root / moved.id).symlink_to((root / moved.id).rename(tmp_path / "elsewhere"))
    (root / run.id / "plan.json").symlink_to((root / run.id / "plan.json").rename(root / "kept"))
    said = cli("copy", root, "out").err
    assert f"link {run.id}/analyses/link.json out of the source, to {tmp_path}/outside.json" in said
    assert f"link {moved.id} out of the source" in said
    assert "plan.json" not in said
