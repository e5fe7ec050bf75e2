"""What the log tells the owner once every part is ready."""

from hive_core.network.addresses import host_key
from hive_gateway.gateway import Gateway
from hive_gateway.sign_in import account


async def welcome(gateway: Gateway, fingerprint: str | None) -> None:
    link = None if await account.has_password(gateway) else await account.new_link(gateway, void_others=False)
    while any(gateway.registry.health().values()):
        with gateway.events.watch("health") as changed:
            await changed.wait()
    config = gateway.config
    lines = [f"HivemindOS is ready at {config.local_url}"]
    if link:
        lines.append(f"Choose your password (this link works once, for 24 hours): {config.local_url}{link}")
    if config.bind:
        host = "<this-server>" if config.bind in ("0.0.0.0", "::") else host_key(config.bind)
        lines.append(f"From another computer: https://{host}:{config.published_tls_port}{link or ''}")
        lines.append(f"Its certificate's SHA-256 fingerprint: {fingerprint}")
    else:
        port = config.published_port
        lines.append(f"From another computer: ssh -L {port}:127.0.0.1:{port} <this-server>, or set HIVE_BIND=0.0.0.0")
    # Printed rather than logged: the log hides anything that looks like a credential.
    print("\n" + "\n".join(lines) + "\n", flush=True)
