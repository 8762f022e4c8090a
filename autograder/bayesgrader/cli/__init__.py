"""The `bayesgrader` command. Each subcommand's module imports its workflow only when it runs."""

from bayesgrader.cli.main import app

__all__ = ["app"]
