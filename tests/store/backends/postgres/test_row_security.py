"""A policy hides rows without an error, so every way of browsing says that it may have."""

import pytest

from slowtui.store import query
from slowtui.store.backends.source import Source
from tests.builders import fair

WARNING = "votes_log: rows may be hidden by row-level security"


@pytest.fixture
def guarded(filled, database):
    """Settings for a reader from whom one voter's ballots are hidden."""
    filled(fair(), fair("Other"))
    database.run("ALTER TABLE votes_log ENABLE ROW LEVEL SECURITY")
    database.run("CREATE POLICY some_ ON votes_log USING (voting_agent_id <> 'voter_1')")
    return database.settings("guarded.toml", user=database.reader_role("pw"), password="pw")


@pytest.mark.parametrize(
    "words",
    [
        ["ls"],
        ["stats"],
        ["usage", "--by", "model"],
        ["usage", fair().id],
        ["search", "hall"],
        ["sql", "SELECT count(*) FROM votes"],
        ["show", fair().id],
        ["diff", fair().id, fair("Other").id],
        ["check"],
    ],
    ids=lambda words: words[0],
)
def test_each_command_says_so_once_but_not_to_the_owner(cli, guarded, database, words):
    told = cli(words[0], guarded, *words[1:])
    assert (told.out + told.err).count(WARNING) == 1
    told = cli(words[0], database.settings(), *words[1:])
    assert "hidden" not in told.out + told.err


def test_python_gets_a_warning(guarded):
    with pytest.warns(UserWarning, match=WARNING):
        assert query(guarded, "SELECT count(*) AS n FROM votes") == [{"n": 4}]


async def test_the_index_says_so_and_the_problems_name_the_table(browse, guarded):
    async with browse(guarded, size=(120, 24)) as screen:
        assert "! rows may be hidden" in screen.lines[0]
        assert "not read" not in screen.text
        await screen.press("!")
        await screen.until("votes_log rows may be hidden by row-level security")


async def test_a_policy_that_comes_or_goes_is_noticed_on_a_reload(browse, guarded, database):
    async with browse(guarded) as screen:
        database.run("ALTER TABLE votes_log DISABLE ROW LEVEL SECURITY")
        await screen.press("R")
        await screen.until(lambda: "hidden" not in screen.text)
        database.run("ALTER TABLE votes_log ENABLE ROW LEVEL SECURITY")
        await screen.press("R")
        await screen.until("rows may be hidden")


@pytest.mark.parametrize(("invoker", "votes"), [(True, 2), (False, 3)])
def test_a_policy_behind_a_view_counts_only_if_it_applies(guarded, database, invoker, votes):
    database.run("ALTER TABLE votes_log RENAME TO ballots")
    database.run(f"CREATE VIEW votes_log WITH (security_invoker={invoker}) AS TABLE ballots")
    database.run("GRANT SELECT ON votes_log TO PUBLIC")
    reader = Source.at(guarded).reader()
    assert len(reader.read([fair().id])[0].votes) == votes
    assert reader.hides_rows() is invoker
