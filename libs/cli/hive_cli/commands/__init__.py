"""One module a command. Each has `run(args)`, and `add_arguments(parser)` if it takes more than --home."""
