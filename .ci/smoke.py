"""Uses the installed wheel from outside the checkout: its data files, commands and browser.

Between them, the steps call into every dependency.
"""

import asyncio
import json
import os
import platform
import subprocess
import sys
from importlib import import_module, metadata, resources
from pathlib import Path

from slowtui.store.backends.source import Source
from slowtui.store.sources.store import Store
from slowtui.tui.app import SlowTui

# As for a user that a container or a cluster knows only by number.
WITHOUT_A_HOME = """
import pwd
def unknown(uid): raise KeyError(uid)
pwd.getpwuid = unknown
from slowtui.tui.cli.main import main
main()
"""


def slowtui(*words):
    return subprocess.check_output([Path(sys.executable).with_name("slowtui"), *words], text=True)


def rows(*words):
    return json.loads(slowtui(*words, "--json"))


def use_the_commands(tasks):
    assert any(task["cost_usd"] for task in tasks)
    assert rows("sql", "runs", "SELECT count(*) AS n FROM tasks") == [{"n": len(tasks)}]
    assert any(group["low"] for group in rows("compare", "runs", "--metric", "tokens"))
    assert rows("search", "runs", "rollback")
    assert any(task["correct"] for task in rows("ls", "--demo"))
    for name in ("bundle", "report.md", "report.html"):
        slowtui("export", "runs", tasks[0]["task_id"], "-o", name)
    slowtui("check", "bundle")
    assert "Usage:" in slowtui("export", "--help")


def list_without_a_home():
    command = [sys.executable, "-c", WITHOUT_A_HOME, "ls", "runs", "--json"]
    return json.loads(subprocess.check_output(command, env={"PATH": os.defpath}))


async def open_the_browser():
    app = SlowTui(Store([Source.at("runs")]))
    async with app.run_test() as pilot:
        await asyncio.wait_for(app.index.until_listed(), 30)
        for key in ("enter", *"23456"):
            await pilot.press(key)
            while not app.idle:
                await pilot.pause(0.01)
        assert len(app.stack) == 2
        return len(app.index.tasks)


schema = resources.files("slowtui.db") / "db.sql"
assert Path(str(schema)).is_relative_to(sys.prefix)
assert "CREATE TABLE tasks" in schema.read_text()
import_module("slowtui.store.backends.postgres.reader")
slowtui("copy", "--demo", "runs")
tasks = rows("ls", "runs")
use_the_commands(tasks)
assert len(list_without_a_home()) == len(tasks)
assert len(tasks) == asyncio.run(asyncio.wait_for(open_the_browser(), 120)) > 0
versions = ", ".join(f"{name} {metadata.version(name)}" for name in ("click", "textual", "scipy"))
print(f"{slowtui('--version').strip()} works on Python {platform.python_version()} with {versions}")
