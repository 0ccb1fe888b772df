"""Uses the installed wheel from outside the checkout: its data files, commands and browser."""

import asyncio
import json
import subprocess
import sys
from importlib import resources
from pathlib import Path

from slowtui.store.facade import Store
from slowtui.store.sources import Source
from slowtui.tui.app import SlowTui


def slowtui(*words):
    return subprocess.check_output([Path(sys.executable).with_name("slowtui"), *words], text=True)


async def open_the_browser():
    app = SlowTui(Store([Source.at("runs")]))
    async with app.run_test():
        await asyncio.wait_for(app.index.until_listed(), 30)
        return len(app.index.tasks)


schema = resources.files("slowtui.db") / "db.sql"
assert Path(str(schema)).is_relative_to(sys.prefix)
assert "CREATE TABLE tasks" in schema.read_text()
slowtui("copy", "--demo", "runs")
tasks = json.loads(slowtui("ls", "runs", "--json"))
assert len(tasks) == asyncio.run(open_the_browser()) > 0
print(f"The wheel works: {slowtui('--version').strip()}")
