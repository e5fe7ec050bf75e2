"""What this computer is."""

import os
import platform

import psutil

from hive_core.actions import Call, action
from hive_core.schema import Model


class Machine(Model):
    hostname: str
    system: str
    release: str
    architecture: str
    cores: int | None
    memory_bytes: int


@action("machine.info", "read")
async def info(call: Call) -> Machine:
    """Describes the computer, or under Compose the container, that the machine service runs on."""
    about = platform.uname()
    return Machine(
        hostname=about.node,
        system=about.system,
        release=about.release,
        architecture=about.machine,
        cores=os.cpu_count(),
        memory_bytes=psutil.virtual_memory().total,
    )
