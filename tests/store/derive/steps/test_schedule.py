"""The longest chain of a plan, and the steps that can run side by side."""

from hypothesis import given
from hypothesis import strategies as st

from slowtui.store.derive.steps.graph import build_graph, schedule
from slowtui.store.model.records import Step


def graph_of(*needs):
    return build_graph([Step(str(n), needs=list(map(str, own))) for n, own in enumerate(needs)])


def test_a_diamond_with_a_short_cut():
    found = schedule(graph_of([], [0], [0], [0, 2], []))
    assert found.stages == [[0, 4], [1, 2], [3]]
    assert found.longest_chain == [0, 2, 3]


def test_a_cycle_leaves_no_order():
    assert schedule(graph_of([1], [0])) is None


@given(st.lists(st.lists(st.integers(0, 9), max_size=3), min_size=1, max_size=10))
def test_steps_of_a_stage_never_depend_on_each_other(wishes):
    graph = graph_of(*([other for other in own if other < n] for n, own in enumerate(wishes)))
    found = schedule(graph)
    assert all(graph.upstream(step).isdisjoint(stage) for stage in found.stages for step in stage)
    chain = found.longest_chain
    assert len(chain) == len(found.stages)
    assert all(chain[n - 1] in graph.needs[chain[n]] for n in range(1, len(chain)))
