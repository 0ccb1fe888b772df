"""Who was talked out of a correct answer, and by whom."""

from tests.other_councils import boxed, debate, save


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
