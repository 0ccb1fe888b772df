"""Has an installed release store its data, and report on it. See README.md."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests import other_councils as councils
from tests.builders import Run, write_folder
from tests.releases import surface
from tests.releases.stored import HERE, SOURCES
from tests.server import Server, find_programs


class Release:
    """The programs in a release's virtual environment, run in a folder of their own."""

    def __init__(self, environment, folder):
        self.programs, self.folder = Path(environment).absolute() / "bin", folder
        self.version = self.slowtui("--version").split()[-1]

    def run(self, program, *words, check=True):
        private = {"HOME": self.folder / "home", "SLOWTUI_PRICES": HERE / "prices.toml"}
        return subprocess.run(
            [self.programs / program, *words],
            cwd=self.folder,
            env=private | {"SLOWTUI_REVIEWS": "reviews.json", "TZ": "UTC", "PATH": os.defpath},
            check=check,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def slowtui(self, *words):
        return self.run("slowtui", *words).stdout

    def outcome(self, *words):
        done = self.run("slowtui", *words, check=False)
        return done.returncode, done.stdout

    def json(self, *words):
        return json.loads(self.slowtui(*words, "--json"))

    def save(self, name, value):
        text = json.dumps(value, ensure_ascii=False, indent=1)
        (self.folder / name).write_text(text + "\n", "utf-8")


def awkward_run():
    """Another writer's task, with values that a typed column or a careless copy would change."""
    run = Run("Fête du village").propose(1, 0, "Pick a date").propose(1, 1, "Bake cakes")
    winner = run.proposal(1, 1)
    run.vote(1, winner["proposal_id"], "שלום\0").vote(2, "no such proposal").select(winner)
    run.analyse({"brief": "e\u0301 is not \u00e9", "outcome": {"score": 6}})
    run.task |= {"seed": 2**70, "final_output": None, "updated_at": "2026-01-15T09:01:10"}
    run.votes[0]["timestamp"] = "2026-01-15T14:31:10.000001+05:30"
    for record in (run.prompt, run.configuration, run.task, run.plan, winner, *run.analyses):
        record["über"] = {"z": [1e-7, None], "a": "\0"}
    return run


def store_tasks(release, database):
    """The recorder writes to each kind of target, and `copy` gives each what the other has."""
    database.settings()
    release.slowtui("init-db", "prod.toml")
    release.slowtui("copy", write_folder(release.folder / "given", awkward_run()), "runs")
    release.run("python", HERE / "record.py", "runs", "park")
    release.run("python", HERE / "record.py", "prod.toml", "woods")
    release.slowtui("copy", "runs", "prod.toml")
    (release.folder / "runs/index.json").chmod(0o600)  # or it would not list a database's tasks
    release.slowtui("copy", "prod.toml", "runs")
    ids = [row["task_id"] for row in release.json("ls", "runs")]
    release.slowtui("export", "runs", *ids, "-o", "bundle")

    first, *others = (report(release, source) for source in SOURCES)
    assert others == [first, first]
    release.save("reported.json", first)
    (release.folder / "database.sql").write_text(dump(database), "utf-8")


def report(release, source):
    rows = release.json("ls", source)
    for row in rows:
        row.pop("source", None)
    shown = {row["task_id"]: release.json("show", source, row["task_id"]) for row in rows}
    return {"ls": rows, "usage": release.json("usage", source), "show": shown}


def dump(database):
    """Plain statements, without comments or what only psql or this version of the server takes."""
    where = ["-h", database.server.home, "-U", "admin", database.name]
    command = [find_programs() / "pg_dump", "--inserts", "--no-owner", *where]
    text = subprocess.check_output(command).decode()
    return re.sub(
        r"^(--.*|\\(un)?restrict .*|SET .*|.* SET COMPRESSION .*|)\n", "", text, flags=re.M
    )


def other_councils_files():
    """Among them, each kind of task that is known by its content, or that is found twice."""
    scored = {"scores": {"correct": True}}
    voted = councils.voted_discussion()
    no_council = dict.fromkeys(("coordinatorId", "personas", "globalMemory", "decisionSuccess"))
    baseline = councils.discussion(name="alone") | no_council
    hens = councils.debate(["(A)", "(B)"], ["(B)", "(B)"], asked="Who lays? A) 🐄 B) 🐔", truth="B")
    short_handed = councils.reply(("BA", "BA"), members=councils.MEMBERS[:2])
    exchanges = councils.question(), councils.reply(), councils.question("Größe?"), short_handed
    return {
        "debate/first.json": councils.debate() | hens,
        "debate/again.json": hens,
        "mallm/voted.json": [voted],
        "mallm/voted-eval.json": [voted | scored],
        "mallm/baseline.json": [baseline],
        "mallm/baseline-eval.json": [baseline | scored],
        "llm-council/kettle.json": councils.conversation(*exchanges, councils.question("And?")),
    }


def store_reviews(release):
    for name, value in other_councils_files().items():
        councils.save(release.folder / "councils" / name, value)
    reviewed = []
    for source in ("runs", "councils"):
        for number, row in enumerate(release.json("ls", source)):
            words = ["review", source, row["task_id"]]
            words += ["--note", f"№ {number}\nof {source}", "--tag", row["format"], "--tag", "Süß"]
            words += ["--rating", str(number % 6)] if number % 6 else []
            task = {"source": source, "prompt_key": row["prompt_key"]}
            reviewed.append(task | {"review": release.json(*words)})
    release.save("reviewed.json", reviewed)


def ask_about_surface(environment, stored, folder):
    """In a copy of the stored data, since some of the commands write."""
    release = Release(environment, shutil.copytree(stored, folder))
    answers = {ask.__name__: ask(release.outcome) for ask in surface.QUESTIONS}
    text = json.dumps(answers, ensure_ascii=False, indent=1)
    one_line_each = re.sub(r"\n   |\n  (?=])", "", text)
    (stored / "surface.json").write_text(one_line_each + "\n", "utf-8")


def make(environment, folder):
    release, server = Release(environment, folder), Server()
    try:
        store_tasks(release, server.new_database(folder))
    finally:
        server.remove()
    is_first = release.version == "0.1.0"
    if not is_first:
        store_reviews(release)
    scratch = shutil.ignore_patterns("home", "given", "prod.toml", ".*")
    stored = shutil.copytree(folder, HERE / release.version, ignore=scratch)
    if not is_first:
        ask_about_surface(environment, stored, folder / "asked")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch_folder:
        make(sys.argv[1], Path(scratch_folder))
