import shutil

import pytest

from tests.releases.stored import HERE, RELEASES, read_json


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def reported(release, tmp_path, monkeypatch):
    """Puts what the release stored in the current folder, and returns what it said of the tasks."""
    shutil.copytree(HERE / release, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("SLOWTUI_PRICES", str(HERE / "prices.toml"))
    monkeypatch.setenv("SLOWTUI_REVIEWS", "reviews.json")
    return read_json("reported.json")


@pytest.fixture
def stored(request, reported, tmp_path):
    """The source that the test is parametrized with. A database is loaded into the server."""
    if request.param == "prod.toml":
        database = request.getfixturevalue("empty_database")
        database.run((tmp_path / "database.sql").read_bytes().decode())
        database.settings()
    return request.param
