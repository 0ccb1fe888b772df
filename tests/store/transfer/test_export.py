import json
import shutil

import pytest
from markdown_it import MarkdownIt

from tests.builders import Run, fair, snapshot
from tests.other_councils import debate, save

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


@pytest.mark.parametrize("name", ["bundle", "report.md", "run.html", "graph.mmd"])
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


@pytest.mark.parametrize("form", ["bundle", "html", "md", "mermaid"])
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
    for tag in ("<script", "<a ", "<img", "<b>", "<h1>h", "\x1b"):
        assert tag not in html
    assert html.count("language-") == 1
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


@pytest.mark.parametrize("name", ["t.csv", "T.JSON", "runs.tar.gz", "notes.xyz"])
def test_an_ending_with_no_format_is_refused_by_name(cli, folder, tmp_path, name):
    said = cli("export", folder(run := fair()), run.id, "-o", name, code=1).err
    assert f"No export format has the ending .{name.rpartition('.')[2].lower()}." in said
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("name", ["report.html", "t.csv", "report.md"])
def test_a_bundle_never_takes_the_name_of_a_file(cli, folder, tmp_path, name):
    result = cli("export", folder(run := fair()), run.id, "-o", name, "--format", "bundle", code=1)
    assert "A bundle is a folder" in result.err
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("name", ["gpt-4.1-runs", "runs.v2", "2026.01.15"])
def test_a_dot_in_a_folders_name_is_no_ending(cli, folder, tmp_path, name):
    cli("export", folder(run := fair()), run.id, "-o", name)
    assert (tmp_path / name / "manifest.json").is_file()


def test_a_replaced_report_keeps_its_permissions(cli, folder, tmp_path):
    (tmp_path / "REPORT.MD").touch(0o600)
    cli("export", folder(run := fair()), run.id, "-o", "REPORT.MD", "--force")
    assert (tmp_path / "REPORT.MD").read_text().startswith("# Village fair")
    assert (tmp_path / "REPORT.MD").stat().st_mode & 0o777 == 0o600


@pytest.fixture
def guarded(database, filled):
    """A task, and the settings of a user from whom a policy hides its analysis."""
    filled(run := fair())
    role = database.reader_role("pw")
    database.run("ALTER TABLE evolution_analyses ENABLE ROW LEVEL SECURITY")
    return run, database.settings("guarded.toml", user=role, password="pw")


@pytest.mark.parametrize("name", ["bundle", "report.md"])
def test_rows_may_be_hidden_so_export_asks_for_visible_only(cli, guarded, tmp_path, name):
    run, settings = guarded
    assert "--visible-only" in cli("export", settings, run.id, "-o", name, code=1).err
    assert not (tmp_path / name).exists()
    said = cli("export", settings, run.id, "-o", name, "--visible-only").err
    assert "only the visible rows" in said
    assert (tmp_path / name).exists()


async def test_the_browser_asks_before_it_exports_the_visible_rows(browse, guarded, tmp_path):
    async with browse(guarded[1], keys="enter x m enter") as screen:
        assert "Export the visible rows only" in screen.words
        assert not list(tmp_path.glob("*.md"))
        await screen.press("y enter")
        assert "only the visible rows" in screen.words
    assert len(list(tmp_path.glob("*.md"))) == 1


def test_a_mail_address_is_no_link_and_a_title_is_no_mermaid_statement(cli, folder, tmp_path):
    run = fair()
    run.plan["steps"][0] |= {"title": "Set direction LR", "description": "Ask bob@example.com."}
    cli("export", folder(run), run.id, "-o", "report.md")
    report = (tmp_path / "report.md").read_text()
    assert "Ask `bob@example.com`." in report
    assert 's1["1: Set direction#32;LR"]' in report


def test_a_bundle_or_a_copy_says_that_it_leaves_reviews_out(cli, folder):
    root = folder(rated := fair(), other := Run("Unrated", "other"))
    cli("review", root, rated.id, "--rating", "4", "--reviews", "mine.json")
    notice, mine = "your reviews of 1 task are not included", ["--reviews", "mine.json"]
    assert notice in cli("export", root, rated.id, other.id, "-o", "both", *mine).err
    assert notice in cli("copy", root, "copied", *mine).err
    assert "review" not in cli("export", root, other.id, "-o", "unrated", *mine).err


async def test_the_browser_says_that_a_bundle_leaves_reviews_out(cli, folder, browse):
    cli("review", root := folder(run := fair()), run.id, "--rating", "4")
    async with browse(root, keys="enter x b ctrl+u bundle enter") as screen:
        assert "Your reviews of 1 task are not included" in screen.words


def test_the_same_debate_in_two_files_is_exported_as_two_tasks(cli, tmp_path):
    for name in ("small", "large"):
        save(tmp_path / f"results/{name}.json", debate())
    ids = [row["task_id"] for row in cli("ls", "results", "--json").json]
    assert "Exported 2 tasks" in cli("export", "results", *ids, "-o", "both.md").err
    cli("diff", "results", *ids, "-o", "diff.md")
    for name in ("both.md", "diff.md"):
        report = (tmp_path / name).read_text()
        assert all(word in report for word in ("small", "large", ids[0][:8], ids[1][:8]))
