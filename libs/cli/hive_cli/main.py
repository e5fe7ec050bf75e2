"""`hive`."""

import argparse
import sys

from hive_core.home import Home


def main() -> None:
    parser = argparse.ArgumentParser(prog="hive")
    parser.add_argument("command", choices=["up", "token"])
    parser.add_argument("--home")
    parser.add_argument("--port", type=int)
    args = parser.parse_args()
    if args.command == "up":
        from hive_infra.launcher.up import up

        sys.exit(up(Home.find(args.home), args.port))
    from hive_core.keys import owner_token

    print(owner_token(Home.find(args.home)))
