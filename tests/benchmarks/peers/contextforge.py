"""ContextForge with authentication on, tuned for speed. It reaches the echo server through mcp-proxy."""

import shutil
import subprocess
import sys
from functools import partial
from secrets import token_urlsafe

from tests.benchmarks.clients import mcp_client
from tests.benchmarks.load import measure
from tests.benchmarks.peers.mcp_proxy import running_proxy
from tests.benchmarks.peers.programs import from_conda_forge, installed
from tests.benchmarks.peers.stdio import ECHOED, echo_arguments
from tests.benchmarks.usage import family
from tests.interop.servers import serving
from tests.support.api import Api, ok
from tests.support.install import free_port

VERSION = "1.1.0"
NAME = f"ContextForge {VERSION}, echo over stdio"

_ADMIN = "admin@example.com"
_ON = ("AUTH_REQUIRED", "MCP_REQUIRE_AUTH", "USE_STATEFUL_SESSIONS", "SSRF_ALLOW_LOCALHOST", "DISABLE_ACCESS_LOG")
_OFF = (
    "AUDIT_TRAIL_ENABLED",
    "CPEX_CONTROL_TELEMETRY_ENABLED",
    "DB_METRICS_RECORDING_ENABLED",
    "ENABLE_METRICS",
    "MCPGATEWAY_CATALOG_ENABLED",
    "METRICS_AGGREGATION_ENABLED",
    "OBSERVABILITY_ENABLED",
    "OTEL_ENABLE_OBSERVABILITY",
    "PASSWORD_CHANGE_ENFORCEMENT_ENABLED",
    "PLUGINS_ENABLED",
    "RATE_LIMITING_ENABLED",
    "TOKEN_USAGE_LOGGING_ENABLED",
)
_SECRETS = (
    "AUTH_ENCRYPTION_SECRET",
    "BASIC_AUTH_PASSWORD",
    "DEFAULT_USER_PASSWORD",
    "JWT_SECRET_KEY",
    "PLATFORM_ADMIN_PASSWORD",
)


def measure_contextforge(hive, report, seconds):
    is_supported = (3, 12) <= sys.version_info < (3, 14)
    python = sys.executable if is_supported else from_conda_forge("python3.12", "python=3.12")
    programs = installed("contextforge", f"mcp-contextforge-gateway[redis,postgres]=={VERSION}", python=python)
    redis_server = shutil.which("redis-server") or from_conda_forge("redis-server", "redis-server")
    port, redis_port = free_port(), free_port()
    redis = [redis_server, "--bind", "127.0.0.1", "--port", redis_port, "--save", ""]
    gunicorn = [programs / "gunicorn", "mcpgateway.main:app", "-k", "uvicorn.workers.UvicornWorker", "-w", 1]
    settings = _settings(_new_database(hive), redis_port, port)
    with (
        running_proxy(hive.folder) as (bridge, bridge_port),
        serving(redis, redis_port, hive.folder) as cache,
        serving([*gunicorn, "--preload", "-b", f"127.0.0.1:{port}"], port, hive.folder, settings) as gateway,
    ):
        mint = [programs / "python", "-m", "mcpgateway.utils.create_jwt_token", "--admin", "--username", _ADMIN]
        minted = subprocess.run(mint, env=settings, cwd=hive.folder, capture_output=True, text=True, check=True)
        admin = Api(f"http://127.0.0.1:{port}", minted.stdout.split()[-1])
        upstream = {"name": "bench", "url": f"http://127.0.0.1:{bridge_port}/mcp/", "transport": "STREAMABLEHTTP"}
        ok(admin.post("/gateways", json=upstream))
        client = partial(mcp_client, port, admin.token, "bench-echo", echo_arguments, path="/mcp/")
        processes = partial(family, gateway, bridge, cache, hive.part("postgres"))
        report.speed(NAME, measure(client, ECHOED, processes, seconds))


def _new_database(hive):
    """In the scratch install's Postgres, so that both gateways have the same server and disk."""
    with hive.database() as db:
        db.execute("CREATE DATABASE contextforge")
        return f"postgresql+psycopg://{db.info.user}:{db.info.password}@127.0.0.1:{db.info.port}/contextforge"


def _settings(database_url, redis_port, port):
    return {
        **dict.fromkeys(_ON, "true"),
        **dict.fromkeys(_OFF, "false"),
        **{name: f"Aa1!{token_urlsafe(40)}" for name in _SECRETS},
        "ENVIRONMENT": "production",
        "LOG_LEVEL": "ERROR",
        "HOST": "127.0.0.1",
        "PORT": str(port),
        "PLATFORM_ADMIN_EMAIL": _ADMIN,
        "DATABASE_URL": database_url,
        "DB_POOL_CLASS": "queue",
        "CACHE_TYPE": "redis",
        "REDIS_URL": f"redis://127.0.0.1:{redis_port}/0",
        "TOOL_RATE_LIMIT": "1000000",
    }
