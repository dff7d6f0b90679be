"""The `icx-sql` command: a thin layer on the Python API."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
from click.exceptions import Exit

from ..errors import AuditError, AuditWarning, SlowRunWarning
from ..problems import COMMAND, without_passwords
from ..process.exits import BAD_INPUT, INTERRUPTED, OUR_FAULT, fault_message
from ..version import VERSION
from . import audits, catalogue, repairs, results, site
from .output import tell, tell_warning


@contextmanager
def exit_statuses() -> Iterator[None]:
    """Gives every failure its status. Python and click would end most of them with 1, which means a gate."""
    try:
        yield
    except (Exit, click.exceptions.NoArgsIsHelpError):
        raise
    except click.UsageError as error:
        raise click.UsageError(without_passwords(error.format_message()), error.ctx) from None
    except (AuditError, click.ClickException) as error:
        tell(f"Error: {error.worded(COMMAND) if isinstance(error, AuditError) else without_passwords(str(error))}")
        raise Exit(BAD_INPUT) from None
    except OSError as error:
        tell(without_passwords(f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}."))
        raise Exit(BAD_INPUT) from None
    except MemoryError:
        tell("Error: This machine ran out of memory. Close other programs, or use fewer rows.")
        raise Exit(BAD_INPUT) from None
    except (KeyboardInterrupt, click.Abort):
        tell("Interrupted. An audit is only ever replaced whole, so nothing is half written.")
        raise Exit(INTERRUPTED) from None
    except BaseException as error:
        # This includes a library that calls sys.exit, or that panics in native code.
        tell(fault_message(error))
        raise Exit(OUR_FAULT) from None


class Commands(click.Group):
    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        # --help and --version print at this stage.
        with exit_statuses():
            return super().parse_args(context, args)

    def invoke(self, context: click.Context) -> Any:
        context.with_resource(warnings.catch_warnings())
        # Most warnings are stored, and printed with the notices. One about time cannot wait.
        warnings.simplefilter("ignore", AuditWarning)
        warnings.simplefilter("always", SlowRunWarning)
        warnings.showwarning = lambda warning, *_, **__: tell_warning(warning)
        with exit_statuses():
            return super().invoke(context)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="icx-sql")
def main() -> None:
    """Was this person treated like the people most similar to them?

    Start with `icx-sql demo`, or with `icx-sql init` on a table of your own.

    DB is a DuckDB file or a warehouse's URL. SOURCE is a file of rows, or a database with --table. Results go to
    standard output; progress, notices and errors go to standard error. A file is written whole or not at all.

    The exit status is 0 when done, 1 only if a gate of --fail-if tripped, 2 for bad input or a write that failed,
    3 for a fault in icx-sql (set ICX_SQL_TRACEBACK=1 to see it), and 130 after Ctrl-C. A closed pipe changes nothing.
    """


for module in (audits, catalogue, repairs, results, site):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            main.add_command(command)
