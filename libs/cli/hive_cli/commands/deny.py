from argparse import ArgumentParser, Namespace

from hive_cli.commands.allow import is_app_request, is_proposal
from hive_cli.connection import connected
from hive_cli.terminal import say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="from `hive approvals`")


def run(args: Namespace) -> None:
    with connected(args.home) as hive:
        if is_app_request(args.id):
            hive.apps.decide(request_id=args.id, decision="deny")
        elif is_proposal(args.id):
            hive.review.reject(id=args.id)
        else:
            hive.approvals.decide(id=args.id, decision="deny")
    say("Denied.")
