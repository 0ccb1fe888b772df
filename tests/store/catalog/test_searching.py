"""Each shortcut of a search finds exactly what a look at every text of every task finds."""

import json
import sys
import tempfile
import unicodedata
from pathlib import Path
from unittest.mock import Mock

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from slowtui.store.backends.folder import task_files
from slowtui.store.backends.source import Source
from slowtui.store.base.needle import Needle
from slowtui.store.base.text import Matches, fold
from slowtui.store.catalog import search, workers
from slowtui.store.sources.collection import listed_tasks
from slowtui.store.sources.store import Store
from tests.builders import Run, fair, write_folder

# Letters that fold to others, to several or to none, and what escapes are made of.
TRICKY = 'aeiknsuAEIKS ßẞſİıK\u0301\u0307\u0323\u0345ᾳςΣσЁёﬃ㎑ｋ𝐤𐐀𐐨한ᅡ行हि\\"/\n\t0d8\ud835\udc24'
texts = st.text(st.sampled_from(TRICKY) | st.characters(), min_size=1, max_size=12)


def escape_everything(text):
    units = text.encode("utf-16-be", "surrogatepass").hex(" ", 2).upper().split()
    return '"{}"'.format("".join(f"\\u{unit}" for unit in units))


SPELLINGS = [json.dumps, lambda text: json.dumps(text, ensure_ascii=False), escape_everything]
RETYPINGS = [
    str,
    str.upper,
    str.lower,
    str.swapcase,
    fold,
    lambda text: unicodedata.normalize("NFKC", text),
    lambda text: unicodedata.normalize("NFD", text),
]


@st.composite
def searches(draw):
    """A text, and a part of it as someone else might type it."""
    text = draw(texts)
    retyped = draw(st.sampled_from(RETYPINGS))(text)
    start = draw(st.integers(0, max(len(retyped) - 1, 0)))
    return text, retyped[start : start + draw(st.integers(1, 8))]


@given(searches())
@example(("Straße", "STRASS"))
@example(("quo\u0307kka", "quokka"))
@example(("ᾳ\u0301βγ", "ιβγ"))
@example(("\ud835𝐤elvin", "kelvin"))
def test_a_file_that_holds_a_phrase_is_never_ruled_out(search):
    text, phrase = search
    needle = Needle.of(phrase)
    for held in (text, *(spell(text) for spell in SPELLINGS)):  # a raw response may hold JSON
        for spell in SPELLINGS:
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32-be"):
                data = f"[{spell(held)}]".encode(encoding, "surrogatepass")
                if needle and Matches(json.loads(data)[0], phrase, escapes=True):
                    assert needle.may_be_in(data), data


def test_every_character_is_found_by_what_it_folds_to():
    for character in map(chr, range(sys.maxunicode + 1)):
        if fold(character) != character and (needle := Needle.of(f"q{character}q")):
            for spell in SPELLINGS:
                assert needle.may_be_in(spell(f"q{character}q").encode()), character


@pytest.mark.parametrize("word", ["zeppelin", "дирижабль", "飛行船", "αερόπλοιο"])
@pytest.mark.parametrize("spell", SPELLINGS[:2])
def test_a_file_in_another_script_is_ruled_out_whatever_its_punctuation(word, spell):
    assert not Needle.of(word).may_be_in(spell("It’s “fine” — שלום 👩‍👩‍👧…\n").encode())


@pytest.mark.parametrize("spell", SPELLINGS[:2])
def test_a_character_that_might_be_part_of_a_match_counts_only_where_it_is(spell):
    needle = Needle.of("cafe")
    assert not needle.may_be_in(spell("Her résumé says 𝑐 = 3, in a ﬁne caf. é").encode())
    assert needle.may_be_in(spell("Her résumé names a CAFÉ.").encode())
    assert needle.may_be_in(spell(spell(spell("in a 𝑐afé"))).encode())


def holding(text):
    """By label, a task with the text in a step, in a raw prompt, and as JSON in a raw response."""
    plain = Run(label="step").propose(1, 0, text)
    raw, escaped = (Run(label=label).propose(1, 0) for label in ("raw", "escaped"))
    plain.proposals[0]["raw_llm_response_text"] = ""
    raw.proposals[0]["raw_llm_prompt_text"] = text
    escaped.proposals[0]["raw_llm_response_text"] = json.dumps([text])
    return plain, raw, escaped


def slowly(runs, phrase):
    """The places of `holding` that have the phrase, by label, field and whether they are raw."""
    found = set()
    for run in runs:
        proposal = json.loads(json.dumps(run.proposals[0]))
        label = run.configuration["configuration"]["label"]
        for step in proposal["proposal_content"]["steps"]:
            if Matches(step["title"], phrase):
                found.add((label, "steps[0].title"))
        for field in ("raw_llm_prompt_text", "raw_llm_response_text"):
            if Matches(proposal[field], phrase, escapes=True):
                found.add((label, field))
    return found


def quickly(store, phrase, *, raw):
    refs = [task.ref for task in listed_tasks(store)]
    pages = list(store.search(refs, phrase, raw=raw))
    assert sum(page.searched for page in pages) == len(refs)
    hits = {(hit.label, hit.spot.field) for page in pages for hit in page.hits}
    return {hit for hit in hits if hit[1].startswith(("steps[0].title", "raw"))}


@given(searches())
def test_a_folder_gives_the_same_hits_before_and_after_its_words_are_kept(search):
    text, phrase = search
    runs = holding(text)
    everywhere = slowly(runs, phrase)
    not_raw = {hit for hit in everywhere if not hit[1].startswith("raw")}
    with tempfile.TemporaryDirectory() as folder:
        store = Store([Source.at(write_folder(Path(folder), *runs))])
        for _ in range(2):
            assert quickly(store, phrase, raw=True) == everywhere
            assert quickly(store, phrase, raw=False) == not_raw
            list(store.prepare_searches([task.ref for task in listed_tasks(store)]))


def test_a_task_that_its_words_rule_out_is_read_only_once_it_changes(folder, monkeypatch):
    run = fair()
    store = Store([Source.at(folder(run))])
    refs = [task.ref for task in listed_tasks(store)]
    list(store.prepare_searches(refs))
    with monkeypatch.context() as patched:
        patched.setattr(search, "find_hits", pytest.fail)
        patched.setattr(store.sources[0].reader, "narrow", pytest.fail)
        assert not any(page.hits for page in store.search(refs, "zeppelin", raw=False))
    folder(run.vote(4, None, "Hire a Zeppelin."))
    pages = store.search(refs, "zeppelin", raw=False)
    assert [hit.match for page in pages for hit in page.hits] == ["Zeppelin"]


def test_hits_come_in_one_order_before_and_after_many_tasks_words_are_kept(folder, monkeypatch):
    monkeypatch.setattr(search, "_READ_HERE", 2)
    store = Store([Source.at(folder(*(fair(day=day) for day in range(5))))])
    refs = [task.ref for task in listed_tasks(store)]
    before = [hit for page in store.search(refs, "posters", raw=False) for hit in page.hits]
    list(store.prepare_searches(refs))
    pages = list(store.search(refs, "posters", raw=False))
    assert {hit.task for hit in before} == set(refs)
    assert [hit for page in pages for hit in page.hits] == before
    assert sum(page.searched for page in pages) == 5


def test_a_number_that_is_shown_as_text_is_found_as_it_is_shown(cli, folder):
    run = Run().propose(1, 0)
    run.proposals[0]["raw_llm_response_text"] = {"limit": 7}
    path = folder(run) / run.id / "proposals.json"
    path.write_text(path.read_text().replace('"limit": 7', '"limit": 0.00001'))
    assert len(cli("search", path.parents[1], "1e-05", "--raw", "--json").json) == 1


def test_a_file_that_is_cut_off_is_reported_though_it_lacks_the_phrase(cli, folder):
    run = fair()
    path = folder(run) / run.id / "proposals.json"
    path.write_text(path.read_text()[:500])
    assert "1 damaged task" in cli("search", path.parents[1], "zeppelin").err


@pytest.mark.parametrize("words", [["search", "posters", "--raw"], ["ls"], ["usage"]])
def test_workers_give_what_one_process_gives(cli, folder, monkeypatch, tmp_path, words):
    root = folder(*(fair(day=day) for day in range(45)))
    alone = cli(words[0], root, *words[1:], "--json").json
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another cache"))
    monkeypatch.setattr(workers, "TASKS_FOR_A_WORKER", 10)
    read_here = Mock(wraps=task_files.read_task)
    monkeypatch.setattr(task_files, "read_task", read_here)
    assert alone
    assert cli(words[0], root, *words[1:], "--json").json == alone
    assert read_here.call_count < 45
