"""How a function becomes a subcommand."""

import argparse
import inspect
from collections.abc import Callable
from typing import Any

Args = argparse.Namespace
Commands = Any  # what add_subparsers returns; argparse keeps its type private


def command(
    commands: Commands, name: str, run: Callable[[Args], int | None]
) -> argparse.ArgumentParser:
    """Add a subcommand. The docstring of `run` is its help: a summary, and then examples."""
    summary, _, rest = (inspect.getdoc(run) or "").partition("\n\n")
    parser = commands.add_parser(
        name,
        help=summary,
        description=summary,
        epilog=rest,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(run=run)
    return parser
