"""The image's entry point: `python -m hive_infra.container init | migrate | PART`."""

import argparse
import os
from functools import partial

from hive_core.settings import LINKED_PARTS, Settings
from hive_infra.parts import as_process, check_settings, run_part


def run(name: str) -> None:
    settings = Settings.from_environment()
    if name == "init":
        from hive_infra.container.volumes import prepare_volumes

        check_settings()
        prepare_volumes(settings.home)
    elif name == "migrate":
        from hive_infra.provision import provision

        provision(settings)
    else:
        run_part(name, settings)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="hive_infra.container")
    parser.add_argument("name", choices=["init", "migrate", "gateway", *LINKED_PARTS])
    name = parser.parse_args().name
    os._exit(as_process(name, partial(run, name)))  # An ordinary exit would wait for Celery's threads.
