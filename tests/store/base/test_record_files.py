"""A file as people really save it gives the records of a clean one, or a message with the cause."""

import json

import pytest

from slowtui.store.base import record_files
from slowtui.store.base.errors import RefusedError
from slowtui.store.base.record_files import read_records, sample

CSV = 'task,text,correct\nq1,"Süß; yes,\nit is",true\nq2,,false\n'
ROWS = [
    {"task": "q1", "text": "Süß; yes,\nit is", "correct": "true"},
    {"task": "q2", "text": None, "correct": "false"},
]
VALUES = [{"a": "é\u2028"}, {"a": [2]}]
LINES = [json.dumps(value, ensure_ascii=False) for value in VALUES]


def saved(tmp_path, name, content):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def errors(path):
    return [(record.line, record.error) for record in read_records(path) if record.error]


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.rstrip(),
        CSV.encode("utf-8-sig"),
        CSV.encode("utf-16"),
        CSV.replace("\n", "\r\n"),
        CSV.replace("true", "TRUE").replace("false", "FALSE"),
        'task;text;correct\nq1;"Süß; yes,\nit is";true\nq2;;false\n',
        'sep=;\ntask;text;correct\nq1;"Süß; yes,\nit is";true\nq2;;false\n',
        'task\ttext\tcorrect\nq1\t"Süß; yes,\nit is"\ttrue\nq2\t\tfalse\n',
        f"Results of March,,\n,,\n{CSV}",
        f"Results, March\n\n{CSV}",
        CSV.replace("\nq2", "\n,,\n\nq2") + ",,\n",
        CSV.replace("\nq2", "\ntask,text,correct\nq2"),
        CSV.replace("task,text,", "task, text , "),
        'task,text,correct,,\nq1,"Süß; yes,\nit is",true,,\nq2,,false,,\n',
    ],
)
def test_csv_as_people_save_it_is_read_as_a_clean_one(tmp_path, content):
    path = saved(tmp_path, "log.csv", content)
    assert (sample(path), errors(path)) == (ROWS, [])


def test_with_semicolons_a_comma_in_a_number_is_its_decimal_mark(tmp_path):
    assert sample(saved(tmp_path, "a.csv", "id;score\nx;1,5\ny;2,5\n"))[0]["score"] == "1.5"


def test_a_column_with_no_name_is_named_by_its_place(tmp_path):
    assert sample(saved(tmp_path, "a.csv", ",id,score\n0,x,1\n1,y,2\n"))[1] == {
        "column 1": "1",
        "id": "y",
        "score": "2",
    }


def test_a_cell_may_be_long(tmp_path):
    [row] = sample(saved(tmp_path, "a.csv", f"id,text\n1,{'x' * 2_000_000}\n"))
    assert len(row["text"]) == 2_000_000


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CSV.encode("cp1252"), "not UTF-8 text at line 2. In Excel, save it as “CSV UTF-8”"),
        ("id,text,text\n1,a,b\n", "two columns are both named 'text'"),
        (b"PK\x03\x04\x14\x00", "a workbook, not CSV"),
        ("", "the file is empty"),
    ],
)
def test_csv_that_cannot_be_read_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(RefusedError, match=cause):
        sample(saved(tmp_path, "log.csv", content))


def test_a_bad_row_is_named_and_the_rest_is_read(tmp_path):
    path = saved(tmp_path, "a.csv", 'id,text\n1,a\n2,b,c\n3,"b"c\n4,d\n5,e\n')
    assert [row["id"] for row in sample(path)] == ["1", "4", "5"]
    assert errors(path) == [
        (3, "has 3 cells, but the header has 2"),
        (4, "has a quotation mark that is not paired"),
    ]


@pytest.mark.parametrize("name", ["log.json", "log.jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        "\n".join(LINES),
        "\r\n\r\n".join(LINES).encode("utf-8-sig"),
        "\n".join(LINES).encode("utf-16"),
        "".join(LINES),
        ",\n".join(LINES),
        "".join(json.dumps(value, indent=2) for value in VALUES),
        json.dumps(VALUES),
        json.dumps(VALUES, indent=0),
    ],
)
def test_json_values_are_read_however_they_follow_each_other(tmp_path, name, content):
    assert sample(saved(tmp_path, name, content)) == VALUES


def test_a_bad_line_is_named_and_the_rest_is_read(tmp_path):
    lines = [b'{"a": 1', LINES[0].encode(), b"", b'{"a": "\xe9"}', LINES[1].encode(), b'{"a']
    path = saved(tmp_path, "log.jsonl", b"\n".join(lines))
    assert sample(path) == VALUES
    assert errors(path) == [
        (1, "the JSON is cut off"),
        (4, "not UTF-8 text; save it as UTF-8"),
        (6, "the JSON is cut off"),
    ]


def test_reading_goes_on_after_a_bad_appended_value(tmp_path):
    first, second = (json.dumps(value, indent=1) for value in VALUES)
    path = saved(tmp_path, "log.json", f'{first}\n{{\n "a": oops\n}}\n{second}')
    assert sample(path) == VALUES
    assert errors(path) == [(4, "not valid JSON at line 5, column 7: Expecting value")]


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("MAX_FILE_BYTES", "log.jsonl", '{"a": 1}\n' * 3 + f'"{"x" * 200}"\n'),
        ("MAX_WHOLE_LOG_BYTES", "log.json", json.dumps(["x" * 200])),
    ],
)
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, limit, name, content):
    monkeypatch.setattr(record_files, limit, 100)
    with pytest.raises(RefusedError, match="than the limit of"):
        sample(saved(tmp_path, name, content))
