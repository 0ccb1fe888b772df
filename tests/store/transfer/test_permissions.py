"""An export is no more readable than its source."""

import stat

import pytest

from tests.builders import fair, write_folder


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def modes_in(folder):
    return mode(folder), {mode(path) for path in folder.rglob("*.json")}


def export_everything(cli, source, run, out):
    """The modes of the single files, and those of the bundle."""
    cli("export", source, run.id, "-o", out / "run.html")
    cli("diff", source, run.id, run.id, "-o", out / "diff.md")
    cli("models", source, "-o", out / "models.csv")
    cli("export", source, run.id, "-o", out / "bundle")
    return {mode(path) for path in out.glob("*.*")}, modes_in(out / "bundle")


PUBLIC = {0o644}, (0o755, {0o644})
PRIVATE = {0o600}, (0o700, {0o600})


def test_exports_of_a_source_that_all_can_read_have_the_usual_permissions(cli, folder, tmp_path):
    assert export_everything(cli, folder(run := fair()), run, tmp_path / "out") == PUBLIC


@pytest.mark.parametrize(
    ("name", "closed"),
    [
        ("home", 0o700),
        ("home/runs", 0o750),
        ("home/runs/{id}", 0o700),
        ("home/runs/{id}/votes.json", 0o600),
        ("home/runs/prompts", 0o700),
    ],
)
@pytest.mark.parametrize("opened", ["home/runs", "home/runs/{id}"])
def test_exports_of_a_private_source_are_private(cli, tmp_path, name, closed, opened):
    write_folder(tmp_path / "home/runs", run := fair())
    (tmp_path / name.format(id=run.id)).chmod(closed)
    assert export_everything(cli, opened.format(id=run.id), run, tmp_path / "out") == PRIVATE


def test_a_folder_that_guards_the_export_as_well_changes_nothing(cli, tmp_path):
    root = write_folder(tmp_path / "home/runs", run := fair())
    (tmp_path / "home").chmod(0o700)
    assert export_everything(cli, root, run, tmp_path / "home/out") == PUBLIC


def test_a_link_into_a_private_folder_is_private(cli, tmp_path):
    (tmp_path / "all").mkdir()
    (tmp_path / "all/mine").symlink_to(write_folder(tmp_path / "home/runs", run := fair()))
    (tmp_path / "home").chmod(0o700)
    assert export_everything(cli, "all", run, tmp_path / "out") == PRIVATE


def test_a_database_is_private(cli, filled, tmp_path):
    settings = filled(run := fair())
    assert export_everything(cli, settings, run, tmp_path / "out") == PRIVATE
    cli("copy", settings, "copied")
    assert modes_in(tmp_path / "copied") == (0o700, {0o600})


def test_a_readable_file_is_closed_when_a_private_export_replaces_it(cli, folder, tmp_path):
    (root := folder(run := fair())).chmod(0o700)
    (tmp_path / "run.md").touch(0o644)
    cli("export", root, run.id, "-o", "run.md", "--force")
    assert mode(tmp_path / "run.md") == 0o600
