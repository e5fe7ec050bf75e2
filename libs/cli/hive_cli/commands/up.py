from argparse import ArgumentParser, ArgumentTypeError, Namespace

from hive_core.home import DEFAULT_PORT, Home


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=_port, help=f"the loopback port (default: HIVE_PORT, or {DEFAULT_PORT})")


def run(args: Namespace) -> int:
    from hive_infra.launcher.up import up  # Here, so that `hive up --help` is quick.

    return up(Home.find(args.home), args.port)


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise ArgumentTypeError("must be a number from 1 to 65535")
    return int(text)
