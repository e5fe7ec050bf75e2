from argparse import Namespace

from hive_cli.local_home import is_install, no_install
from hive_core.home import Home
from hive_core.keys import owner_token


def run(args: Namespace) -> None:
    home = Home.find(args.home)
    if not is_install(home):
        raise no_install(home)
    print(owner_token(home))
