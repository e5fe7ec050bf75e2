"""Runs one part as this process, the same way under `hive up` and under Compose."""

import gc
import logging
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from hive_core.errors import StartupError
from hive_core.logs import configure_logging
from hive_core.service.connection import run_until_stopped, serve
from hive_core.service.runtime import Service
from hive_core.settings import Settings, whole_number

if TYPE_CHECKING:
    from hive_gateway.config import GatewayConfig

log = logging.getLogger("hive")

CANNOT_START = 78
"""The exit code that says that starting again would not help (EX_CONFIG)."""


def check_settings(port: int | None = None) -> "GatewayConfig":
    """Refuses a malformed setting before anything starts."""
    from hive_gateway.config import GatewayConfig

    whole_number("HIVE_WORKER_SLOTS", 1)
    return GatewayConfig.from_environment(port)


def run_part(part: str, settings: Settings) -> None:
    # Each part imports only its own code.
    if part == "gateway":
        from hive_gateway.main import serve_gateway

        work = serve_gateway(settings, check_settings())
    elif part == "worker":
        from hive_work.worker.main import serve_worker

        work = serve_worker(settings)
    else:
        work = serve(Service.discover(part, settings))
    gc.freeze()
    run_until_stopped(work)


def as_process(name: str, job: Callable[[], object]) -> int:
    """Does a process's whole job, and returns its exit code."""
    try:
        _check_log_level()
        configure_logging(name)
        job()
    except StartupError as error:
        print(f"HivemindOS cannot start: {error}", file=sys.stderr, flush=True)
        return CANNOT_START
    except Exception:
        log.exception("%s stopped on an error", name)
        return 1
    return 0


def _check_log_level() -> None:
    level = os.environ.get("HIVE_LOG_LEVEL", "INFO")
    if level.upper() not in logging.getLevelNamesMapping():
        raise StartupError(f"HIVE_LOG_LEVEL must be DEBUG, INFO, WARNING or ERROR, not {level!r}.")
