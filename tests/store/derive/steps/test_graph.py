from textwrap import dedent

from hypothesis import given
from hypothesis import strategies as st

from slowtui.store.derive.steps.graph import build_graph
from slowtui.tui.render.steps import GraphRows, draw_lanes
from slowtui.tui.screens.common.steps import step_details
from tests.builders import Run


def plan(*specs):
    return Run().propose(1, 0, *specs).read().proposals[0].steps


def drawn(*specs, lanes=6):
    drawings = draw_lanes(build_graph(plan(*specs)), lanes)
    return "".join(f"{drawing} {step + 1}\n" for step, drawing in drawings.items())


def test_a_diamond():
    assert drawn("a", ("b", 1), ("c", 1), ("d", 2, 3)) == dedent("""\
        ●   1
        ├─● 2
        ● │ 3
        ●─╯ 4
        """)


def test_lanes_cross_and_join():
    assert drawn("a", "b", "c", ("d", 1, 3), ("e", 1, 2, 4)) == dedent("""\
        ●     1
        │ ●   2
        │ │ ● 3
        ├─│─● 4
        ●─┴─╯ 5
        """)


def test_a_step_beyond_the_last_lane_is_hollow():
    assert drawn("a", "b", "c", ("d", 1, 2, 3), lanes=2) == dedent("""\
        ●     1
        │ ●   2
        │ │ ○ 3
        ●─╯   4
        """)


def test_a_forward_reference_is_not_a_cycle():
    graph = build_graph(plan(("a", 3), ("b", 1), ("c", 2), ("d", 5), ("e", 1)))
    assert graph.cycles == [[0, 1, 2]]
    assert graph.order == [0, 1, 2, 4, 3]


def test_the_selected_step_marks_what_it_needs_and_what_needs_it():
    chain = plan("a", ("b", 1), ("c", 2), ("d", 3), ("e", 4), "f")
    rows = GraphRows(chain, graph := build_graph(chain))
    rows.select(2)
    assert [row.plain[2] for row in rows.drawing(78).lines(graph.order)] == list("△▲ ▼▽ ")


@given(st.lists(st.lists(st.integers(1, 42), max_size=8), min_size=1, max_size=40))
def test_any_graph_draws_every_step_once_and_shows_every_dependency(needs):
    all_steps = plan(*((f"T{number}x", *wanted) for number, wanted in enumerate(needs, 1)))
    graph = build_graph(all_steps)
    rows = [row.plain for row in map(GraphRows(all_steps, graph).drawing(78).row, graph.order)]
    assert all(len(row) <= 78 and row.count("●") + row.count("○") == 1 for row in rows)
    for number, wanted in enumerate(needs):
        assert sum(f" T{number + 1}x" in row for row in rows) == 1
        detail = "\n".join(row.plain for row in step_details(all_steps, graph, number, None, 78))
        assert all(f"▲ {n} T{n}x" in detail for n in wanted if n <= len(needs))
        assert ("missing step" in detail) == any(n > len(needs) for n in wanted)
    for cycle in graph.cycles:
        assert all(cycle[n - 1] in graph.needs[step] for n, step in enumerate(cycle))
    row_of = {step: row for row, step in enumerate(graph.order)}
    backward = any(row_of[n] >= row_of[step] for step in row_of for n in graph.needs[step])
    assert backward == bool(graph.cycles)
