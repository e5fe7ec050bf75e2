from argparse import ArgumentParser, Namespace

from hive_cli.connection import connected
from hive_cli.terminal import say, say_json, tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("words", metavar="QUERY", nargs="+", help="what to look for")
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="how many notes to show (default: 10)")
    parser.add_argument("--json", action="store_true", help="print the hits as JSON")


def run(args: Namespace) -> None:
    with connected(args.home) as hive:
        found = hive.brain.search(query=" ".join(args.words), limit=args.limit)
    if args.json:
        return say_json(found)
    for hit in found["hits"]:
        say(f"{hit['title']} ({hit['id']})")
        say(hit["excerpt"], indent=2)
    if not found["hits"]:
        tell("No note matches. `hive feed PATH` adds documents.")
