"""One module a command. Each has `EXAMPLES`, `add_arguments` and `run`, and imports what is heavy inside `run`."""
