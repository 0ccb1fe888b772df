"""The names of what a runs folder holds besides its tasks."""

SHARED_FOLDERS = {"prompt": "prompts", "configuration": "configurations"}
WORK_FOLDER = ".slowtui"
INDEX = "index.json"
MANIFEST = "manifest.json"
BESIDE_TASKS = frozenset({*SHARED_FOLDERS.values(), INDEX, MANIFEST})
