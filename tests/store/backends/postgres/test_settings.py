"""Getting in, and being told why not. No message may hold the password."""

import socket
from contextlib import closing
from importlib import resources

import psycopg2
import pytest

from slowtui.store.backends.postgres.connection import transaction
from slowtui.store.backends.postgres.settings import load_settings
from tests.builders import fair

PASSWORD = "s3cret pa'ss"


@pytest.fixture
def reader(filled, database):
    filled(fair())
    return database.reader_role(PASSWORD)


def failure(cli, path):
    [message] = cli("ls", "--db", path, code=1).err.splitlines()
    assert "s3cret" not in message
    return message


def test_a_select_only_role_is_enough(cli, database, reader):
    path, run = database.settings(user=reader, password=PASSWORD), fair()
    for words in (
        ["ls"],
        ["stats"],
        ["usage"],
        ["check"],
        ["search", "hall", "--raw"],
        ["show", run.id],
    ):
        cli(words[0], path, *words[1:])
    assert "GRANT" in cli("copy", "--demo", path, code=1).err


def test_settings_may_stand_under_db_config_in_a_file_saved_on_windows(cli, database, reader):
    path = database.settings(user=reader, password=PASSWORD)
    text = f'label = "other things"\n[db_config]\n{path.read_text()}'
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert len(cli("ls", path, "--json").json) == 1


@pytest.mark.parametrize("way", ["environment", "pgpass", "service"])
def test_the_file_need_hold_no_secret(cli, database, reader, monkeypatch, tmp_path, way):
    path, home = database.settings(user=reader, password=""), tmp_path / "home"
    home.mkdir(exist_ok=True)
    if way == "environment":
        monkeypatch.setenv("PGPASSWORD", PASSWORD)
    elif way == "pgpass":
        (home / ".pgpass").touch(0o600)
        (home / ".pgpass").write_text(f"*:*:*:{reader}:{PASSWORD}\n")
    else:
        service = f"host={database.server.home}\ndbname={database.name}\nuser={reader}"
        (home / ".pg_service.conf").write_text(f"[prod]\n{service}\npassword={PASSWORD}\n")
        path.write_text('service = "prod"')
    assert len(cli("ls", path, "--json").json) == 1


def test_the_shipped_example_is_valid():
    assert load_settings(resources.files("slowtui.db") / "example.toml").keywords["port"] == "5432"


@pytest.mark.parametrize(
    ("change", "cause", "advice"),
    [
        ({"password": "s3cret wrong"}, "password authentication failed", "PGPASSWORD"),
        ({"password": ""}, "no password supplied", "~/.pgpass"),
        ({"database": "nope"}, 'database "nope" does not exist', "psql -l"),
        ({"port": 1}, "No such file or directory", "that the server is running"),
        ({"sslmode": "maybe"}, "invalid sslmode", "Correct that setting"),
    ],
)
def test_a_failure_to_connect_names_its_cause(cli, database, reader, change, cause, advice):
    message = failure(cli, database.settings(**{"user": reader, "password": PASSWORD} | change))
    assert cause in message
    assert advice in message


def test_a_host_that_never_answers_fails_within_the_connect_timeout(cli, database):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        path = database.settings(host="127.0.0.1", port=silent.getsockname()[1], connect_timeout=2)
        assert "timeout expired. Check host and port" in failure(cli, path)


def test_a_missing_table_names_init_db(cli, empty_database):
    message = failure(cli, empty_database.settings())
    assert "no table prompts" in message
    assert "init-db" in message


def test_a_missing_privilege_names_the_table_and_the_grant(cli, database, reader):
    database.run(f"REVOKE SELECT ON votes_log FROM {reader}")
    message = failure(cli, database.settings(user=reader, password=PASSWORD))
    assert "permission denied for table votes_log. Ask the owner to GRANT SELECT" in message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("password = s3cret", "not valid TOML: Invalid value (at line 1, column 12)"),
        ('pasword = "s3cret"', "pasword is not a libpq keyword"),
        ('dsn = "postgresql://me:s3cret@db/x"', "dsn is not a libpq keyword"),
        ('database = "postgresql://me:s3cret@db/x"', "database holds a connection string"),
        ('host = "me:s3cret@db"', "host holds a connection string"),
        ('password = ["s3cret"]', "password should be text"),
        ('database = "a"\ndbname = "b"', "database and dbname disagree"),
        ('password = "s3cret"\n[db_config]\nuser = "me"', "password stands outside [db_config]"),
        ("# nothing", "no database settings"),
        ('password = "s3cret"'.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_bad_settings_file_is_explained_without_quoting_it(cli, tmp_path, text, cause):
    (tmp_path / "bad.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    assert cause in failure(cli, "bad.toml")


def test_a_connection_string_on_the_command_line_is_not_echoed(cli):
    assert "in a .toml file" in failure(cli, "postgresql://me:s3cret@db/x")


@pytest.fixture
def service(database, tmp_path, monkeypatch):
    """Writes a service with some more lines, and returns settings that name only it."""

    def write(*lines, variable="PGSERVICEFILE"):
        own = [f"host={database.server.home}", f"dbname={database.name}", "user=admin", *lines]
        file = tmp_path / "pg_service.conf"
        file.write_text("\n".join(["[other]", "keepalives_idle=1", "[prod]", *own, "[last]", ""]))
        monkeypatch.setenv(variable, str(file if variable == "PGSERVICEFILE" else tmp_path))
        (tmp_path / "service.toml").write_text('service = "prod"\n')
        return tmp_path / "service.toml"

    return write


def in_force(path):
    with closing(psycopg2.connect(**load_settings(path).keywords)) as connection:
        return connection.get_dsn_parameters()


@pytest.mark.parametrize("variable", ["PGSERVICEFILE", "PGSYSCONFDIR"])
def test_our_defaults_fill_only_what_a_service_leaves_open(service, variable):
    used = in_force(service("connect_timeout=60", "  keepalives_count=9", variable=variable))
    assert (used["connect_timeout"], used["keepalives_count"]) == ("60", "9")
    assert used["keepalives_idle"] == "10"


def test_a_service_named_by_the_environment_counts_and_the_file_beats_it(service, monkeypatch):
    path = service("connect_timeout=60", "keepalives=0")
    monkeypatch.setenv("PGSERVICE", "prod")
    path.write_text("connect_timeout = 7")
    assert (in_force(path)["connect_timeout"], in_force(path)["keepalives"]) == ("7", "0")


def test_a_service_that_only_libpq_can_find_gets_no_defaults(tmp_path):
    (tmp_path / "prod.toml").write_text('service = "prod"')
    assert set(load_settings(tmp_path / "prod.toml").keywords) == {"service", "client_encoding"}


def time_limit(path):
    with transaction(load_settings(path)) as session:
        return session.run("SHOW statement_timeout")[0][0], session.seconds


def test_a_services_time_limit_stands_unless_the_file_gives_one(service):
    path = service("options=-c statement_timeout=120s")
    assert time_limit(path) == ("2min", 120)
    path.write_text('service = "prod"\nstatement_timeout = 3')
    assert time_limit(path) == ("3s", 3)


@pytest.mark.parametrize(("servers", "used"), [("0", 15), ("1h", 15), ("2s", 2)])
def test_the_default_time_limit_never_loosens_the_servers(database, servers, used):
    database.run(f"ALTER DATABASE {database.name} SET statement_timeout = '{servers}'")
    assert time_limit(database.settings()) == (f"{used}s", used)
