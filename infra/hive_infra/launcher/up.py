"""Starts every part, starts again whichever dies, and stops them all on Ctrl-C.

Shared libraries are imported once and the parts are forked, which saves a third of the memory. This
process never reads a key or opens a connection, so a fork carries neither into a part that must not have it.
"""

import fcntl
import gc
import logging
import os
import select
import signal
import socket
import time
from contextlib import suppress
from functools import partial

import psycopg  # noqa: F401  Imported before the forks, to be shared by them.
import sqlalchemy.dialects.postgresql.psycopg  # noqa: F401

from hive_core.errors import StartupError
from hive_core.home import Home
from hive_core.settings import LINKED_PARTS, Settings
from hive_infra.keyring import make_keys
from hive_infra.launcher.children import STOP_SIGNALS, Child, stop_all
from hive_infra.launcher.postgres import EmbeddedPostgres
from hive_infra.parts import CANNOT_START, as_process, check_settings, run_part

log = logging.getLogger("hive")


def up(home: Home, port: int | None) -> int:
    """Runs until it is stopped, and returns the exit code."""
    return as_process("launcher", lambda: Launcher(home, port).run())


class Launcher:
    def __init__(self, home: Home, port: int | None) -> None:
        os.umask(0o077)
        config = check_settings(port)
        os.environ.update(HIVE_HOME=str(home.root), HIVE_PORT=str(config.port))
        self._lock = _lock_home(home)
        _require_free(config.port)
        home.address_file.write_text(config.local_url)
        self._postgres = EmbeddedPostgres(home, free_port())
        self._settings = Settings(home, config.local_url, f"127.0.0.1:{self._postgres.port}", None)
        self._stopping = False
        self._wake_up, self._waker = os.pipe()

    def run(self) -> None:
        self._catch_signals()
        database = Child("postgres", self._postgres.become_server, stop_signal=signal.SIGINT)
        gateway, *services = (
            Child(part, partial(run_part, part, self._settings)) for part in ("gateway", *LINKED_PARTS)
        )
        setup, migrations = Child("setup", self._create), Child("migrate", self._provision)
        gc.freeze()
        try:
            self._finish(setup)
            self._start(database)
            self._finish(migrations, needs=database)
            self._supervise([database, gateway, *services])
        finally:
            for group, seconds in (([setup, migrations, *services], 8), ([gateway], 5), ([database], 20)):
                stop_all(group, seconds)

    def _create(self) -> None:
        make_keys(self._settings.home)
        self._postgres.create()

    def _provision(self) -> None:
        from hive_infra.provision import provision  # Alembic stays out of the long-lived processes.

        provision(self._settings)

    def _start(self, child: Child) -> None:
        if not self._stopping:
            child.start(close=(self._lock, self._wake_up, self._waker))

    def _finish(self, step: Child, needs: Child | None = None) -> None:
        self._start(step)
        while not self._stopping and (code := step.exit_code()) != 0:
            if code is not None:
                raise StartupError(f"its {step.name} step failed; the reason is above.")
            if needs and needs.exit_code() is not None:
                last_lines = self._postgres.log_file.read_text(errors="replace").splitlines()[-5:]
                raise StartupError("Postgres stopped:\n" + "\n".join(last_lines))
            self._sleep(None)

    def _supervise(self, children: list[Child]) -> None:
        while not self._stopping:
            moment = time.monotonic()
            for child in children:
                if (code := child.exit_code()) == CANNOT_START:
                    raise StartupError(f"its {child.name} part refused to; the reason is above.")
                if code is not None:
                    died_young = moment - child.started_at < 5
                    child.pause = min(child.pause * 2 + 0.1, 10) if died_young else 0
                    child.due_at = moment + child.pause
                    log.warning("%s stopped (exit code %s) and is being started again", child.name, code)
                if child.pid is None and child.due_at <= moment:
                    self._start(child)
            self._sleep(min((child.due_at - moment for child in children if child.pid is None), default=None))

    def _catch_signals(self) -> None:
        def stop(*_: object) -> None:
            self._stopping = True

        os.set_blocking(self._waker, False)
        signal.set_wakeup_fd(self._waker)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for number in STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup is respected.
                signal.signal(number, stop)

    def _sleep(self, seconds: float | None) -> None:
        """Until a signal comes, which includes the death of a child."""
        if not self._stopping and select.select([self._wake_up], [], [], seconds and max(seconds, 0))[0]:
            os.read(self._wake_up, 4096)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
        return port


def _lock_home(home: Home) -> int:
    try:
        home.root.mkdir(parents=True, exist_ok=True)
        lock = os.open(home.root / "up.lock", os.O_WRONLY | os.O_CREAT, 0o600)
    except OSError as error:
        raise StartupError(
            f"{home.root} cannot be used as the home: {error.strerror}. Choose one with --home."
        ) from None
    for _ in range(20):  # A launcher that was just killed may need a moment to let go.
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return lock
        time.sleep(0.05)
    raise StartupError(f"it is already running from {home.root}, at {home.gateway_url()}.")


def _require_free(port: int) -> None:
    for _ in range(20):
        with suppress(OSError, OverflowError):
            return socket.create_server(("127.0.0.1", port)).close()
        time.sleep(0.05)
    raise StartupError(f"port {port} is in use, or not open to this user. Choose another with --port.")
