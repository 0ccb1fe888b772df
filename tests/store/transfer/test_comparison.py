"""Saving a comparison of two tasks, with `diff -o` or with `x`."""

import pytest

from tests.builders import fair
from tests.store.transfer.test_masked import leaky


@pytest.mark.parametrize("name", ["diff.html", "diff.md"])
def test_it_is_masked_and_does_not_call_two_keys_the_same(cli, source, tmp_path, name):
    one, other = leaky(), fair("Gala", "other")
    said = cli("diff", source(one, other), one.id, other.id, "-o", name).err
    assert "credentials masked in" in said
    text = (tmp_path / name).read_text()
    assert "Sign in with" in text
    assert "LEAK" not in text
    assert "a difference in them does not show" in text


def test_it_replaces_nothing_unless_asked(cli, folder, tmp_path):
    words = "diff", folder(run := fair()), run.id, run.id, "-o", "diff.html"
    (tmp_path / "diff.html").write_text("mine")
    assert "--force replaces it" in cli(*words, code=1).err
    cli(*words, "--force")
    assert "Nothing: the same configuration" in (tmp_path / "diff.html").read_text()


def test_what_cannot_be_saved_is_refused_with_the_reason(cli, folder, tmp_path):
    run, damaged = fair(), fair(day=1)
    damaged.votes.append(7)
    root, proposal = folder(run, damaged), run.proposals[0]["proposal_id"]
    for words, reason in [
        ([run.id, run.id, "-o", "out/d.csv"], "End it in .html or .md."),
        ([proposal, proposal, "-o", "out/d.html"], "a comparison of two tasks"),
        ([run.id, run.id, "--json", "-o", "out/d.html"], "without --raw or --json"),
        ([run.id, damaged.id, "-o", "out/d.html"], f"Refused {damaged.id}: damaged"),
        ([run.id, run.id, "-o", root / "d.html"], "would change the source"),
    ]:
        result = cli("diff", root, *words, code=None)
        assert result.code
        assert reason in result.err
    assert not list(tmp_path.rglob("d.*"))


@pytest.mark.parametrize(
    ("keys", "title"),
    [
        ("enter x h", "Village fair"),
        ("space j space x h", "2 tasks"),
        ("space j space d x h", "Village fair"),
        ("E x h", "cost by configuration"),
    ],
    ids=["a task", "marked tasks", "a comparison", "an experiment"],
)
async def test_x_offers_a_page(browse, tmp_path, keys, title):
    async with browse(fair(), fair(label="other", day=1)) as screen:
        for key in (*keys.split(), "enter"):
            await screen.press(key)
        assert "Exported" in screen.words
    [page] = tmp_path.glob("slowtui-*.html")
    assert f">{title}</h1>" in page.read_text()


async def test_x_says_that_two_proposals_cannot_be_exported(browse):
    async with browse(fair(), keys="enter 2 space j space d x") as screen:
        assert "Only a comparison of two tasks" in screen.words
