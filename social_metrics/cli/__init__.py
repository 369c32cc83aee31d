"""The `social-metrics` command, one module a subcommand."""
