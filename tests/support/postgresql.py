"""A PostgreSQL of one's own on loopback, which asks for a password. The benchmarks use it too."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from urllib.parse import quote

import psycopg

PASSWORD = "s3cr@t/w0rd"
PGBOUNCER = """[databases]
* = host=127.0.0.1 port={to}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = {mode}
log_connections = 0
log_disconnections = 0
"""


def find_programs():
    """The directory of `initdb`, or None. Debian keeps it off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return Path(found).resolve().parent if found else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Cluster:
    def __init__(self, directory):
        self.port, self._directory, self._numbers = free_port(), directory, count()
        self.user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(directory, self.user)
        (directory / "password").write_text(PASSWORD)
        self.run(
            "initdb", "-D", "data", "-U", "dots", "-A", "scram-sha-256", "--pwfile=password", "-N"
        )

    def run(self, program, *arguments):
        command = [find_programs() / program, *arguments]
        subprocess.run(
            command, cwd=self._directory, user=self.user, check=True, capture_output=True
        )

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        self.run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)

    def crash(self):
        self.run("pg_ctl", "stop", "-D", "data", "-m", "immediate")

    @contextmanager
    def down(self):
        self.crash()
        try:
            yield
        finally:
            self.start()

    def url(self, database):
        return f"postgresql://dots:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/{database}"

    def execute(self, *statements):
        """As the superuser, from a database that is no store."""
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            for statement in statements:
                connection.execute(statement)

    def new_database(self, terms=""):
        name = f"games{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} {terms}")
        return self.url(name)


@contextmanager
def pgbouncer(program, cluster, mode):
    """Yields its port once it listens."""
    with tempfile.TemporaryDirectory() as directory:
        if cluster.user:
            shutil.chown(directory, cluster.user)
        port = free_port()
        Path(directory, "users").write_text(f'"dots" "{PASSWORD}"\n')
        Path(directory, "ini").write_text(PGBOUNCER.format(to=cluster.port, port=port, mode=mode))
        options = {"cwd": directory, "user": cluster.user, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([program, "ini"], **options) as process:
            try:
                assert any("process up" in line for line in process.stderr)
                yield port
            finally:
                process.terminate()


@contextmanager
def running_cluster():
    with tempfile.TemporaryDirectory() as directory:
        cluster = Cluster(Path(directory))
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.crash()
