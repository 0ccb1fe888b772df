import re
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from slowtui.store.model.records import Step
from slowtui.store.output.graph_drawing import BOX_HEIGHT, BOX_WIDTH, MOST_STEPS, draw_graph
from tests.builders import fair, steps

plans = st.lists(st.sets(st.integers(0, 14), max_size=3), min_size=1, max_size=15)


def plan(needs):
    return [Step(str(n), needs=list(map(str, own))) for n, own in enumerate(needs)]


@given(plans)
def test_each_step_has_room_and_each_dependency_an_arrow_even_with_cycles(needs):
    drawing = draw_graph(plan(needs))
    assert len(drawing.boxes) == len(needs)
    assert len(drawing.arrows) == sum(need < len(needs) for own in needs for need in own)
    for box in drawing.boxes:
        assert 0 <= box.x <= drawing.width - BOX_WIDTH
        assert 0 <= box.y <= drawing.height - BOX_HEIGHT
    for one, other in combinations(drawing.boxes, 2):
        assert one.y != other.y or abs(one.x - other.x) > BOX_WIDTH


@given(plans)
def test_no_arrow_passes_behind_a_box(needs):
    drawing = draw_graph(plan({need for need in own if need < n} for n, own in enumerate(needs)))
    for arrow in drawing.arrows:
        for x, bottom in re.findall(r"(\d+) \d+V(\d+)", arrow.path):
            row = [box for box in drawing.boxes if box.y + BOX_HEIGHT == int(bottom)]
            assert row
            assert not any(box.x <= int(x) <= box.x + BOX_WIDTH for box in row)


def test_the_longest_chain_and_a_cycle_are_marked():
    drawing = draw_graph(plan([[], [0], [1], [0]]))
    assert [box.number for box in drawing.boxes if box.kind == "chain"] == [1, 2, 3]
    assert [arrow.kind for arrow in draw_graph(plan([[1], [0]])).arrows] == ["plain", "cycle"]


def test_a_huge_plan_is_listed_and_not_drawn(cli, folder, tmp_path):
    assert draw_graph(plan(range(number) for number in range(40))) is None
    run = fair()
    run.plan["steps"] = steps(*(f"Step {number}" for number in range(MOST_STEPS + 1)))
    cli("export", folder(run), run.id, "-o", "run.html")
    page = (tmp_path / "run.html").read_text()
    assert "more than 200 steps or 600 arrows is not drawn" in page
    assert "201. Step 200" in page
