"""The `icx-sql` command: a thin layer on the Python API."""

import os
import sys
import warnings
from typing import Any

import click

from ..errors import AuditError, AuditWarning, SlowRunWarning, without_passwords
from ..version import VERSION
from . import auditing, inspecting, repairing, serving
from .output import tell

BAD_INPUT = 2
INTERRUPTED = 130


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        context.with_resource(warnings.catch_warnings())
        # Most warnings are stored, and printed with the notices. One about time cannot wait.
        warnings.simplefilter("ignore", AuditWarning)
        warnings.simplefilter("always", SlowRunWarning)
        warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
        try:
            return super().invoke(context)
        except AuditError as error:
            tell(f"Error: {error}")
            context.exit(BAD_INPUT)
        except click.UsageError as error:
            raise click.UsageError(without_passwords(error.format_message()), error.ctx) from None
        except KeyboardInterrupt:
            tell("Interrupted. An audit is only ever replaced whole, so nothing is half written.")
            context.exit(INTERRUPTED)
        except BrokenPipeError:
            # Python would otherwise complain again when it flushes the stream at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except OSError as error:
            tell(f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
            context.exit(BAD_INPUT)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="icx-sql")
def main() -> None:
    """Was this person treated like the people most similar to them?

    Start with `icx-sql demo`, or with `icx-sql init` on a table of your own.
    """


for module in (auditing, inspecting, repairing, serving):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            main.add_command(command)
