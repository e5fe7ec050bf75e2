from argparse import Namespace

from hive_cli.connection import connected
from hive_cli.terminal import say


def run(args: Namespace) -> None:
    with connected(args.home) as hive:
        say(hive.owner.sign_in_link()["url"])
