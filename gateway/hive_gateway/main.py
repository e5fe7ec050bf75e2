"""Runs the gateway: its two listeners, until it is stopped."""

import asyncio
import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvicorn
from starlette.types import ASGIApp

from hive_core.errors import StartupError
from hive_core.link import MAX_FRAME_BYTES
from hive_core.service.runtime import Service
from hive_core.settings import Settings
from hive_gateway.app import create_app
from hive_gateway.certificate import ensure_certificate
from hive_gateway.config import LOCAL_NAMES, GatewayConfig
from hive_gateway.fronts.door import Door, Listener
from hive_gateway.fronts.mcp import mcp_front
from hive_gateway.gateway import Gateway
from hive_gateway.routing.links import OwnLink
from hive_gateway.welcome import welcome

log = logging.getLogger("hive.gateway")


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stopping = asyncio.Event()

    async def main_loop(self) -> None:
        """uvicorn's own loop wakes ten times a second, which is a large part of what an idle install costs."""
        while not self.stopping.is_set():
            await self.on_tick(0)  # Sets the Date header.
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stopping.wait(), 1)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # The process handles them, for both listeners.


async def serve_gateway(settings: Settings, config: GatewayConfig) -> None:
    # The ports are taken first: a second gateway must not resume the calls of one that is running.
    sockets: dict[Listener, socket.socket] = {
        "local": _bind("0.0.0.0" if config.in_container else "127.0.0.1", config.port)
    }
    fingerprint = None
    certificate = settings.home.private("gateway") / "tls.pem"
    if config.bind:
        sockets["network"] = _bind("0.0.0.0" if config.in_container else config.bind, config.tls_port)
        fingerprint = ensure_certificate(certificate, {*LOCAL_NAMES, *config.hosts, config.bind} - {"0.0.0.0", "::"})
    service = Service.discover("gateway", settings)
    gateway = Gateway(service, config)
    service.gateway = own_link = OwnLink(gateway)
    mcp = mcp_front()
    app = create_app(gateway, mcp)
    servers = {
        listener: _server(Door(app, gateway, listener), config, str(certificate) if listener == "network" else None)
        for listener in sockets
    }
    async with service.running(), mcp.run():
        await gateway.start()
        gateway.registry.attach("gateway", own_link)
        serving = asyncio.gather(*(server.serve([sockets[listener]]) for listener, server in servers.items()))
        service.spawn(welcome(gateway, fingerprint))
        try:
            await asyncio.shield(serving)
        finally:
            for server in servers.values():
                server.stopping.set()
            logging.getLogger("uvicorn.error").disabled = True  # Cutting off open streams is no error.
            await serving
            await gateway.stop()


def _bind(address: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        return socket.create_server((address, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise StartupError(
            f"Cannot listen on {address} port {port}: {error}. "
            "Stop what uses it, or choose another with --port, HIVE_TLS_PORT or HIVE_BIND."
        ) from None


def _server(app: ASGIApp, config: GatewayConfig, certificate: str | None) -> _Server:
    return _Server(
        uvicorn.Config(
            app,
            interface="asgi3",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            headers=[("x-content-type-options", "nosniff")],
            proxy_headers=bool(config.trusted_proxies),
            forwarded_allow_ips=list(config.trusted_proxies),
            ws="websockets-sansio",
            ws_max_size=MAX_FRAME_BYTES,
            ws_per_message_deflate=False,
            ws_ping_timeout=60,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=1,
            ssl_certfile=certificate,
        )
    )
