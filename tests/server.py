"""A throwaway PostgreSQL, reachable only through a Unix socket in a private folder."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import closing
from pathlib import Path

import psycopg2

INSTALL_HINT = (
    "PostgreSQL's server programs are missing: apt install postgresql, or brew install postgresql"
)
AS_USER = {"user": "nobody"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root


def find_programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return Path(found[-1]).parent if found[-1] else None


class Server:
    """`admin` needs no password; every other role does."""

    def __init__(self, durable=False):
        self._fsync = "on" if durable else "off"
        # Not under pytest's folder: a socket's path is limited to about a hundred bytes.
        self.home = Path(tempfile.mkdtemp(prefix="pg", dir="/tmp"))
        if AS_USER:
            shutil.chown(self.home, **AS_USER)
        self._run("initdb", "-U", "admin", "-E", "UTF8", "--no-locale", "--no-sync", "-A", "trust")
        rules = "local all admin trust\nlocal all all scram-sha-256\n"
        (self.home / "data/pg_hba.conf").write_text(rules)
        self.start()

    def start(self):
        settings = f"-c listen_addresses='' -c fsync={self._fsync} -c timezone=Asia/Kolkata"
        options = f"-k {self.home} {settings}"
        self._run("pg_ctl", "start", "-w", "-l", self.home / "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def remove(self):
        if (self.home / "data/postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.home)

    @property
    def pid(self):
        return int((self.home / "data/postmaster.pid").read_text().split()[0])

    @property
    def socket(self):
        return self.home / ".s.PGSQL.5432"

    def new_database(self, folder, encoding="UTF8"):
        name = f"db_{uuid.uuid4().hex}"
        create = f"CREATE DATABASE {name} TEMPLATE template0 ENCODING %s"
        Database(self, "postgres", folder).run(create, [encoding])
        return Database(self, name, folder)

    def _run(self, program, *arguments):
        command = [find_programs() / program, "-D", self.home / "data", *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=self.home, **AS_USER)


class Database:
    def __init__(self, server, name, folder):
        self.server, self.name, self._folder = server, name, folder

    def settings(self, file="prod.toml", **changes):
        values = {"host": str(self.server.home), "database": self.name, "user": "admin"} | changes
        path = self._folder / file
        path.write_text("".join(f"{key} = {value!r}\n" for key, value in values.items()))
        return path

    def connect(self):
        return psycopg2.connect(host=self.server.home, dbname=self.name, user="admin")

    def run(self, statement, parameters=None):
        with closing(self.connect()) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else None

    def drop(self):
        """Files that go before the system has written them out go much faster."""
        Database(self.server, "postgres", self._folder).run(f"DROP DATABASE {self.name} (FORCE)")

    def reader_role(self, password):
        role = f"reader_{uuid.uuid4().hex}"
        self.run(f"CREATE ROLE {role} LOGIN PASSWORD %s", [password])
        self.run(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}")
        return role
