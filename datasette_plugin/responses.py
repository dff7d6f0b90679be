"""What a page answers with: HTML or JSON, a download, a static file or a redirect."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import msgspec
from datasette import NotFound, Response

from icx_sql.presentation.spreadsheets import csv_chunks
from icx_sql.presentation.templates import environment, stylesheet

from .visit import Visit

# Forbid caching, and forbid other sites to frame a response, load it or learn its URL.
PRIVATE_HEADERS = {
    "cache-control": "private, no-store",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
}
HEADERS = PRIVATE_HEADERS | {
    "content-security-policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'",
}
# These are served as part of `site.css`.
_SITE_STYLES = ("casework.css", "runs.css")


@dataclass
class Page:
    """`data` is the JSON, and what the template shows."""

    template: str
    data: dict[str, Any]
    status: int = 200
    # For the template alone.
    extras: dict[str, Any] = field(default_factory=dict)


def templates() -> jinja2.Environment:
    # In a folder called `templates`, these would replace Datasette's own of the same name.
    return environment(Path(__file__).parent / "html")


def render(visit: Visit, page: Page) -> Any:
    if visit.wants_json:
        body = msgspec.json.encode(page.data).decode()
        return Response(body, page.status, dict(HEADERS), "application/json; charset=utf-8")
    context = visit.variables() | page.data | page.extras
    return Response.html(templates().get_template(page.template).render(context), page.status, dict(HEADERS))


async def static_file(request: Any) -> Any:
    """A style sheet or a script."""
    name = request.url_vars["file"]
    path = Path(__file__).parent / "static" / name
    if not path.is_file():
        raise NotFound(f"There is no file named {name}.")
    text = path.read_text(encoding="utf-8")
    if name == "site.css":
        text = stylesheet() + text + "".join(path.with_name(part).read_text(encoding="utf-8") for part in _SITE_STYLES)
    if name.endswith(".css"):
        return Response(text, content_type="text/css; charset=utf-8")
    return Response(text, content_type="text/javascript; charset=utf-8")


def see_other(url: str) -> Any:
    return Response.redirect(url, status=303)


class Download:
    """A file that is sent as it is made."""

    def __init__(self, chunks: Iterator[str], filename: str, content_type: str) -> None:
        self.chunks, self.resources = chunks, ExitStack()
        safe_name = filename.encode("ascii", "replace").decode().replace("?", "_")
        self.headers = HEADERS | {
            "content-type": f"{content_type}; charset=utf-8",
            "content-disposition": f'attachment; filename="{safe_name}"',
        }

    async def asgi_send(self, send: Any) -> None:
        with self.resources:
            headers = [(key.encode(), value.encode()) for key, value in self.headers.items()]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            while chunk := await asyncio.to_thread(next, self.chunks, ""):
                await send({"type": "http.response.body", "body": chunk.encode(), "more_body": True})
            await send({"type": "http.response.body", "body": b""})


def csv_download(filename: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Download:
    return Download(csv_chunks(header, rows), filename, "text/csv")
