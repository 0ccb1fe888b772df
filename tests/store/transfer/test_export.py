import json
import shutil

import pytest
from markdown_it import MarkdownIt

from tests.builders import Run, fair, snapshot

HOSTILE = (
    '<script>x</script> [a](http://x.example) ![i](y) `c` **b** a|b "] --> z\n# h\n```\n\x1b[2J'
)


def test_a_bundle_opens_on_its_own_and_names_nothing_of_its_source(cli, source, tmp_path):
    path = source(run := fair(), Run("Left behind", "other"))
    cli("export", path, run.id[:8], "-o", "bundle")
    assert cli("show", "bundle", run.id, "--json").json == cli("show", path, run.id, "--json").json
    assert cli("check", "bundle", "--json").json == []
    manifest = json.loads((tmp_path / "bundle/manifest.json").read_text())
    assert (manifest["slowtui_version"], manifest["tasks"]) == (
        cli("--version").out.split()[-1],
        [run.id],
    )
    assert manifest["price_revision"].startswith("genai-prices ")
    files = [file for file in (tmp_path / "bundle").rglob("*") if file.is_file()]
    assert len(files) == len(manifest["sha256"]) + 1 == 9
    for unwanted in ("/tmp", "prod.toml", "Left behind"):
        assert not any(unwanted in file.read_text() for file in files)


def test_check_finds_an_altered_or_missing_file_in_a_bundle(cli, folder, tmp_path):
    cli("export", folder(run := fair()), run.id, "-o", "bundle")
    votes = tmp_path / "bundle" / run.id / "votes.json"
    votes.write_text(votes.read_text().replace("Music", "Magic"))
    shutil.rmtree(tmp_path / "bundle" / run.id / "analyses")
    found = cli("check", "bundle", "--json", code=1).json
    assert [(f["task_id"], f["message"][:22]) for f in found if f["kind"] == "damage"] == [
        (run.id, "in the bundle's manife"),
        (run.id, "does not match its che"),
    ]


@pytest.mark.parametrize("name", ["bundle", "report.md", "graph.mmd"])
def test_an_export_replaces_nothing_unless_asked(cli, folder, tmp_path, name):
    root = folder(first := fair(), second := fair("Second"))
    cli("export", root, first.id, "-o", f"out/{name}")
    before = snapshot(tmp_path / "out")
    assert "--force" in cli("export", root, second.id, "-o", f"out/{name}", code=1).err
    assert snapshot(tmp_path / "out") == before
    cli("export", root, second.id, "-o", f"out/{name}", "--force")
    assert snapshot(tmp_path / "out") != before
    assert [path.name for path in (tmp_path / "out").iterdir()] == [name]


@pytest.mark.parametrize("place", ["thesis", "runs", "runs/inside", "."])
def test_even_force_spares_the_source_and_other_folders(cli, folder, tmp_path, place):
    root = folder(run := fair())
    (tmp_path / "thesis").mkdir()
    (tmp_path / "thesis/draft.tex").write_text("years of work")
    before = snapshot(tmp_path)
    cli("export", root, run.id, "-o", place, "--force", code=1)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("form", ["bundle", "md", "mermaid"])
def test_a_damaged_task_is_not_exported(cli, folder, tmp_path, form):
    run = fair()
    run.votes.append(7)
    assert run.id in cli("export", folder(run), run.id, "-o", "out", "--format", form, code=1).err
    assert not (tmp_path / "out").exists()


def test_trace_text_stays_text_in_markdown_and_mermaid(cli, folder, tmp_path):
    run = fair(HOSTILE, HOSTILE)
    run.votes[0]["justification"] = HOSTILE
    run.plan["steps"][0] |= {"title": HOSTILE, "description": f"    {HOSTILE}"}
    run.analyses[0]["content"] = {HOSTILE: HOSTILE, "table": [{"a": "x|<b>"}], "list": [HOSTILE]}
    cli("export", folder(run), run.id, "-o", "report.md")
    report = (tmp_path / "report.md").read_text()
    html = MarkdownIt("gfm-like").render(report)
    for tag in ("<script", "<a ", "<img", "<b>", "<strong>b<", "<code>c", "<h1>h", "\x1b"):
        assert tag not in html
    assert html.count("<pre>") == 1
    assert "&lt;script&gt;x&lt;/script&gt; [a](http://x.example) ![i](y) `c` **b** a|b" in html
    graph = report.split("```mermaid\n")[1].split("```")[0].splitlines()
    assert graph[1].startswith('  s1["1: #60;script#62;')
    assert graph[1].count('"') == 2
    assert graph[-3:] == ["  s1 --> s2", "  s1 --> s3", "  s2 --> s3"]


def test_even_force_spares_a_bundle_that_has_been_added_to(cli, folder, tmp_path):
    cli("export", root := folder(run := fair()), run.id, "-o", "bundle")
    (tmp_path / "bundle/notes.txt").write_text("mine")
    cli("export", root, run.id, "-o", "bundle", "--force", code=1)
    assert (tmp_path / "bundle/notes.txt").exists()


def test_an_altered_bundle_cannot_be_given_fresh_checksums(cli, folder, tmp_path):
    cli("export", folder(run := fair()), run.id, "-o", "bundle")
    (tmp_path / "bundle" / run.id / "votes.json").write_text("[]")
    assert "checksum" in cli("export", "bundle", run.id, "-o", "again", code=1).err


@pytest.mark.parametrize("name", ["bundle", "report.md"])
def test_secrets_that_another_writer_stored_are_not_passed_on(cli, folder, tmp_path, name):
    run = fair()
    run.configuration["configuration"]["api_key"] = run.votes[0]["llm_used"]["api_key"] = "hunter2"
    assert "left out as secret" in cli("export", folder(run), run.id, "-o", f"out/{name}").err
    assert not any(
        content and b"hunter2" in content for _, content in snapshot(tmp_path / "out").values()
    )
