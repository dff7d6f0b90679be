"""Make Datasette's own CSV of an audit's table or query complete, and stop a spreadsheet from running its text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from datasette import Request
from datasette.database import Database
from datasette.utils.asgi import BadRequest

from icx_sql.presentation.spreadsheets import is_formula

from .site import Site

_CELL = re.compile(r'"(?:[^"]|"")*+"|[^,\r\n]+')
_NEGATIVE_NUMBER = re.compile(r"-[0-9.]+(e[+-]?[0-9]+)?")
_IS_CSV = ContextVar("is_csv", default=False)


class UntruncatedDatabase(Database):  # type: ignore[misc]
    """Refuses a query's CSV that Datasette would cut short, since a CSV file cannot say that it is incomplete."""

    async def execute(self, *arguments: Any, **options: Any) -> Any:
        results = await super().execute(*arguments, **options)
        if results.truncated and _IS_CSV.get():
            raise BadRequest(
                f"This query has more than {len(results.rows):,} rows, so its CSV would be cut short. "
                "Download the filtered table instead, or take the query in parts with LIMIT and OFFSET."
            )
        return results


@contextmanager
def safe_csv(site: Site, scope: Any, send: Any) -> Iterator[tuple[Any, Any]]:
    """The scope and the `send` to answer with. They are unchanged unless the request is for CSV of our tables."""
    request = Request(scope, None)
    is_csv = request.path.endswith(".csv") or request.args.get("_format") == "csv"
    database = next((name for name in site.private if _is_within(request.path, site.datasette.urls.database(name))), "")
    if not (is_csv and database):
        yield scope, send
        return
    # The link on a table's page asks for the largest page, and would stop at its end.
    if request.args.get("_size") == "max" and "_next" not in request.args:
        scope = scope | {"query_string": scope["query_string"] + b"&_stream=on"}
    has_rows = False

    async def send_inert(message: Any) -> None:
        nonlocal has_rows
        if message["type"] == "http.response.start":
            has_rows = message["status"] == 200
        elif has_rows and message.get("body"):
            # Datasette sends each row in one piece.
            message = message | {"body": _CELL.sub(_inert, message["body"].decode()).encode()}
        await send(message)

    before = _IS_CSV.set(True)
    try:
        yield scope, send_inert
    finally:
        _IS_CSV.reset(before)


def _is_within(path: str, database_path: str) -> bool:
    return f"{path}/".startswith((f"{database_path}/", f"{database_path}."))


def _inert(cell: re.Match[str]) -> str:
    quote = '"' * cell[0].startswith('"')
    text = cell[0].removeprefix(quote)
    return f"{quote}'{text}" if is_formula(text) and not _NEGATIVE_NUMBER.fullmatch(text) else cell[0]
