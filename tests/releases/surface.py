"""What 0.2.0's docs promise to a script, as questions that any release can be asked.

They are asked in a folder of stored data. `run` takes a command's words, and returns its exit code
and its output.
"""

import csv
import json
import re
import shlex

COMMANDS = [
    *("browse", "ls", "show", "search", "usage", "diff", "stats", "sql", "compare", "rounds"),
    *("bias", "models", "stability", "review", "check", "copy", "export", "migrate", "init-db"),
]
FIELDS = """
    status created day month prompt label configuration source format model council winner
    winner_model answer correct agents rounds voters analyses margin steps overlap tokens cost
    duration problems rating tag note tag.Süß task.seed config.rounds analysis.outcome.score
"""
# In these, {0}, {1} and {2} stand for completed tasks, and {3} and {4} for proposals.
RECORDS = [
    "show runs {0}",
    "diff runs {0} {1}",
    "diff runs {3} {4}",
    "diff runs {3} {4} --raw",
    "review runs {0}",
]
TABLES = [
    "ls runs " + " ".join(f"--column {field}" for field in FIELDS.split()),
    "usage runs {0}",
    *(f"usage runs --by {part}" for part in ("stage", "agent", "model", "task")),
    "search runs crème",
    "check runs",
    "stats runs",
    "stats runs --by model",
    "stats councils --by format",
    *(f"compare runs --metric cost --view {view}" for view in ("groups", "prompts", "cost")),
    "rounds runs",
    "rounds councils/debate",
    *(f"bias councils --view {view}" for view in ("effects", "models", "matrix")),
    *(f"models runs --view {view}" for view in ("models", "copying")),
    *(
        f"stability runs --task {{0}} --task {{1}} --task {{2}} --view {v}"
        for v in ("sets", "steps")
    ),
    *(
        f"sql runs 'SELECT * FROM {table}'"
        for table in ("tasks", "calls", "proposals", "steps", "votes", "fields", "reviews")
    ),
]
FILTERS = [
    *("picnic O3", "model:gemma*", "label=pair", "label!=pair", 'winner:"agent 1"', "0465"),
    *("cost>0.01", "tokens>1k", "duration<1m", "rounds>1", "cost:–", "prompt:Fête…"),
    *("task.seed=7", "config.rounds=2", "analysis.outcome.score>=8", "source:runs"),
    *("since:2026-01-31", "until:2026-01-31", "-status:failed", "park OR fête"),
    *("has:problems", "has:damage", "has:tie", "has:outlier", "has:plan", "has:analysis"),
    *("rating>=4 tag:süß", "-has:rating", "has:tag", "has:note", "note:3"),
]
OUTCOMES = [
    "ls runs nowhere",
    "ls runs --filter 'cost>x'",
    "show runs zzzz",
    "compare runs",
    "sql runs 'DELETE FROM tasks'",
    "review runs {0} --rating 9",
    "copy councils copied",
    "copy runs copied {0} {1}",
    "export runs {0} -o bundle",
    "export runs {0} -o runs/inside",
    "export runs {0} -o run.txt",
    *(f"export runs {{0}} -o {name}" for name in ("runs.v2", "run.html", "run.md", "run.mmd")),
    "diff runs {0} {1} -o diff.html",
    "compare runs --metric rating --by label --baseline pair -o rating.csv --bom",
]


def options(run):
    return {name: sorted(set(re.findall(_OPTION, run(name, "--help")[1]))) for name in COMMANDS}


def json_keys(run):
    answers = _answers(run, RECORDS + TABLES, "--json")
    return {line: sorted(_paths(json.loads(text))) for line, (_, text) in answers.items()}


def csv_columns(run):
    answers = _answers(run, TABLES, "--csv")
    return {line: next(csv.reader(text.splitlines())) for line, (_, text) in answers.items()}


def filtered(run):
    return {text: [task_id[:8] for task_id in _ids(run, text)] for text in FILTERS}


def exit_codes(run):
    return {line: code for line, (code, _) in _answers(run, OUTCOMES).items()}


QUESTIONS = options, json_keys, csv_columns, filtered, exit_codes
_OPTION = re.compile(r"(?:^  |, )(--?[a-z][a-z-]*)", re.MULTILINE)


def _ids(run, text):
    return [
        row["task_id"] for row in json.loads(run("ls", "runs", f"--filter={text}", "--json")[1])
    ]


def _answers(run, lines, *more):
    tasks = _ids(run, "status:completed")
    proposals = json.loads(run("show", "runs", tasks[-1], "--json")[1])["proposals"]
    ids = [*tasks, *(proposal["proposal_id"] for proposal in proposals)]
    return {line: run(*shlex.split(line.format(*ids)), *more) for line in lines}


def _paths(value, depth=2):
    """The keys of an object or of a list's objects, and those within them, as `cost_usd.min`."""
    if isinstance(value, list):
        return {path for item in value for path in _paths(item, depth)}
    if not isinstance(value, dict) or not depth:
        return set()
    return {*value, *(f"{key}.{path}" for key in value for path in _paths(value[key], depth - 1))}
