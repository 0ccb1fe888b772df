"""A search that the server has narrowed finds exactly what reading every task finds."""

import json
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slowtui.store.backends.postgres import narrowing
from slowtui.store.backends.source import Source
from slowtui.store.base.needle import Needle
from slowtui.store.base.text import fold
from slowtui.store.catalog import search
from slowtui.store.catalog.search import find_hits, search_tasks
from slowtui.store.model.summary import TaskRef
from tests.builders import Run, fair

# What is stored, and what someone types to find it.
SPELLINGS = [
    ("ZePPelin", "zeppelin"),
    ("ДИРИЖАБЛЬ", "дирижабль"),
    ("ΟΔΥΣΣΕΥΣ", "οδυσσευς"),
    ("Straße", "STRASSE"),
    ("STRASSE", "straße"),
    ("İSTANBUL", "istanbul"),
    ("Diyarbakır", "DIYARBAKIR"),
    ("Vie\u0323\u0302t", "việt"),
    ("crème", "cre\u0300me"),
    ("oﬃce", "office"),
    ("ｗｉｄｅ", "wide"),
    ("𝐛𝐨𝐥𝐝", "bold"),
    ("300 \u212aelvin", "kelvin"),
    ("飛行船です", "行船"),
    ("𠮷野家", "𠮷野"),
    ("비행선", "행선"),
    ("हवाईजहाज़", "जहाज"),
    ("ﻣﻨﻄﺎﺩ", "منطاد"),
    ("ᾳ\u0301βγ", "ιβγ"),
    ("quo\u0307kka", "quokka"),
    ("two\n\twords", "two words"),
    ('50% of "a_b" \\ c', '50% of "a_b" \\'),
    ("nul\0byte", "byte"),
]


def both_ways(reader, phrase, raw):
    keys = reader.keys()
    slow = [h for r in reader.read(keys) for h in find_hits(TaskRef(0, r.key), r, phrase, raw=raw)]
    assert search_tasks(0, phrase, raw, reader, keys).hits == slow
    return slow


def holding(text, number=0):
    """Three runs with the text: in a text column, in a JSON one, and in JSON within raw text."""
    plain = Run(f"{number}a").vote(1, None, text)
    plain.votes[0]["raw_llm_response_text"] = ""
    in_json = Run(f"{number}b").propose(1, 0)
    in_json.proposals[0]["proposal_content"]["notes"] = text
    escaped = Run(f"{number}c").analyse({})
    escaped.analyses[0]["raw_llm_response_text"] = json.dumps([text])
    return plain, in_json, escaped


def escape_json_columns(database):
    """As a writer stores them that leaves `ensure_ascii` on."""
    for row_id, content in database.run("SELECT proposal_id, proposal_content FROM plan_proposals"):
        update = "UPDATE plan_proposals SET proposal_content = %s WHERE proposal_id = %s"
        database.run(update, [json.dumps(content), row_id])


@pytest.mark.parametrize("encoding", ["UTF8", "SQL_ASCII"])
@pytest.mark.parametrize("escaped", [False, True])
def test_every_spelling_is_found(encoded, encoding, escaped):
    runs = [run for n, (text, _) in enumerate(SPELLINGS) for run in holding(text, n)]
    database = encoded(encoding, *runs)
    if escaped and encoding == "UTF8":
        escape_json_columns(database)
    reader = Source.at(database.settings()).reader()
    for number, (_, phrase) in enumerate(SPELLINGS):
        hits = both_ways(reader, phrase, raw=escaped)
        own = {hit.title for hit in hits if hit.title[:-1] == str(number)}
        assert len(own) == (3 if escaped else 2), phrase


def test_the_server_rules_the_other_tasks_out_in_any_script(filled, database):
    words = ["zeppelin", "дирижабль", "飛行船", "αερόπλοιο", "самолёт — “тоже”"]
    runs = {word: holding(word.upper(), n) for n, word in enumerate(words)}
    reader = Source.at(filled(*(run for three in runs.values() for run in three))).reader()
    escape_json_columns(database)
    for word, three in runs.items():
        for raw, count in ((False, 2), (True, 3)):
            likely = reader.narrow(reader.keys(), Needle.of(word), raw=raw)
            assert set(likely) == {run.id for run in three[:count]}


def test_many_tasks_are_each_searched_once_however_few_are_left(cli, filled, monkeypatch):
    monkeypatch.setattr(search, "_NARROWED_AT_ONCE", 130)
    names = [f"Zeppelin {n}" if n in (0, 40, 139) else f"Fair {n}" for n in range(140)]
    runs = [Run(name, day=n) for n, name in enumerate(names)]
    path = filled(*runs)
    for phrase, count in (("zeppelin", 3), ("plan it", 140), ("7", 23)):
        hits = cli("search", path, phrase, "--json").json
        found = [hit["task_id"] for hit in hits if hit["field"] == "initial_prompt"]
        assert found == [r.id for r in runs[::-1] if phrase in r.prompt["initial_prompt"].lower()]
        assert len(found) == count


def test_every_searched_place_is_looked_at(filled):
    run = fair()
    run.prompt |= {"about": "aardvark", "mood": "baboon"}
    run.task |= {"final_output": "camel", "error": {"said": ["dingo"]}}
    run.proposals[0] |= {"remark": "ermine", "raw_llm_prompt_text": "ferret\0"}
    run.plan["steps"][0]["title"] = "gecko"
    run.analyses[0]["content"] = {"brief": "heron"}
    run.analyses[0]["llm_calls"][0]["raw_llm_response_text"] = "jackal"
    reader = Source.at(filled(run, fair("Other"))).reader()
    for word in ("aardvark", "baboon", "camel", "dingo", "ermine", "gecko", "heron"):
        assert len(both_ways(reader, word, raw=False)) == 1, word
    for word in ("ferret", "jackal"):
        assert [len(both_ways(reader, word, raw)) for raw in (False, True)] == [0, 1]


@pytest.mark.parametrize("phrase", ["posters", "fine", "village", "KEPT", "agreed", "nowhere"])
def test_another_schema_is_narrowed_as_exactly(other, phrase):
    assert bool(both_ways(Source.at(other[0]).reader(), phrase, raw=True)) == (phrase != "nowhere")


def test_escaped_ascii_and_latin_1_are_found(encoded):
    database = encoded("LATIN1", *holding("ÉCLAIR ª"), Run().propose(1, 0))
    update = "UPDATE plan_proposals SET proposal_content = %s WHERE task_id = %s"
    database.run(update, [r'{"notes": "\u005Aeppe\u006cin"}', Run().id])
    reader = Source.at(database.settings()).reader()
    assert len(both_ways(reader, "éclair", raw=True)) == 3
    assert len(both_ways(reader, "zeppelin", raw=False)) == 1


FOLDING = st.sampled_from([character for character, _ in narrowing._folds()])
TEXTS = st.text(FOLDING | st.sampled_from("asiкσ \\\u0301\u0307\u0345"), min_size=1, max_size=8)


def test_any_part_of_any_folded_text_is_matched_however_the_text_is_stored(database):
    with closing(database.connect()) as connection, connection.cursor() as cursor:

        @given(st.lists(st.tuples(TEXTS, st.integers(0, 4)), min_size=5, max_size=10))
        def check(cases):
            for text, start in cases:
                if needle := Needle.of(fold(text)[start : start + 6]):
                    once = json.dumps(text)
                    forms = [text, once, json.dumps(once), once.upper().replace("\\U", "\\u")]
                    query = 'SELECT bool_and(form COLLATE "C" ~* %s) FROM unnest(%s) form'
                    cursor.execute(query, [narrowing._pattern(needle.letters), forms])
                    assert cursor.fetchone() == (True,)

        check()


def test_folding_changes_nothing_beyond_what_the_pattern_knows():
    rest = "".join(map(chr, range(narrowing.FOLDED_BELOW, sys.maxunicode + 1)))
    assert fold(rest) == rest
