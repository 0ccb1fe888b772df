"""Which columns the index and `ls` have, and what stays of them where room is short."""

from tests.builders import fair
from tests.other_councils import MEMBERS, conversation, debate, question, reply, save

PERSONAS = {3: "shy+bold+terse", 5: "shy+bold+formal+dreamy+terse", 7: "wry+shy+formal+bold+calm"}


async def test_long_labels_keep_their_model_and_size_at_80_columns(browse, tmp_path):
    settings = [(model, size) for model in ("alder-7B", "birch-14B") for size in PERSONAS]
    for model, size in settings:
        name = f"sums_{model}_persona_{PERSONAS[size]}_agents{size}_rounds3.json"
        save(tmp_path / "logs" / name, debate())
    async with browse(tmp_path / "logs") as screen:
        for model, size in settings:
            assert any(model in row and f"agents{size}" in row for row in screen.lines[3:9])


def test_models_are_not_listed_again_where_they_are_the_label(cli, tmp_path):
    path = save(tmp_path / "logs" / "kettle.json", conversation(question(), reply()))
    assert cli("ls", path).out.count(", ".join(MEMBERS[:3])) == 1


def test_models_are_listed_where_the_label_is_a_name(cli, folder):
    assert "claude-sonnet-4-5, o3" in cli("ls", folder(fair())).out


async def test_a_column_can_be_added_and_filtered_by_its_longer_name(browse):
    async with browse(fair(), keys="c", size=(160, 45)) as screen:
        await screen.press("vote_count enter")
        assert " votes " in screen.lines[2]
        await screen.press("/ vote_count=3 enter")
        assert "Village fair" in screen.cursor
