"""The handrail command: one module a subcommand."""
