"""What every page shares: permissions, the CSRF check, and answering as HTML or JSON."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import jinja2
import msgspec
from datasette import Forbidden, Response

from icx_sql import AuditError, Spec
from icx_sql.html import environment
from icx_sql.record import Record, choose_record
from icx_sql.repairs import related_repair
from icx_sql.spec import load_spec

from . import snapshot
from .forms import Form, TooLarge, read_form
from .site import Served, Site
from .workspace import Workspace

HEADERS = {
    "content-security-policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'",
    "cache-control": "private, no-cache",
    "x-content-type-options": "nosniff",
}
SIGN_IN = "Sign in to do this. `icx-sql serve` prints the link when it starts."


class Missing(AuditError):
    """A 404."""


@dataclass
class Page:
    """`data` is the JSON, and what the template shows."""

    template: str
    data: dict[str, Any]
    status: int = 200
    # For the template alone.
    extras: dict[str, Any] = field(default_factory=dict)


class Visit:
    """One request."""

    served: Served
    record: Record
    reader: snapshot.SnapshotReader

    def __init__(self, site: Site, request: Any) -> None:
        self.site, self.request, self.urls = site, request, site.urls
        self.query, self.form = Form.parse(request.query_string), Form()
        self.path = {key: unquote(value) for key, value in request.url_vars.items() if value}
        self.wants_json = "json" in self.path or self.query.get("_format") == "json"
        self.posted = request.method == "POST"
        self.visible: list[Served] = []

    @property
    def author(self) -> str | None:
        """Who is signed in. A token with restricted rights does not count."""
        actor = self.request.actor
        if not actor or "_r" in actor:
            return None
        return next((str(actor[key]) for key in ("display", "name", "username", "login", "id") if key in actor), None)

    @property
    def token(self) -> str:
        """Datasette 0.65 skips its own CSRF check when there is no cookie, so forms carry this as well."""
        return str(self.site.datasette.sign(self.author, "icx-form"))

    @property
    def workspace(self) -> Workspace:
        if self.site.workspace is None:
            raise Missing("This site serves an exported snapshot. To run audits, start it with `icx-sql serve`.")
        return self.site.workspace

    @property
    def has_repair(self) -> bool:
        return related_repair(self.record, self.beside(self.site.audits.values())) is not None

    def beside(self, audits: Iterable[Served]) -> list[Record]:
        """Those that are in this audit's database."""
        return [served.record for served in audits if served.path == self.served.path]

    def tried_spec(self) -> Spec:
        """The audit's spec, with any delta and penalty from the URL."""
        tried = {key: number(self.query.get(key), key) for key in ("delta", "penalty") if self.query.get(key)}
        return load_spec(self.record.spec, **tried) if tried else self.record.spec


def number(text: str, label: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise AuditError(f"{label}: {text!r} is not a number. Write it like 0.5 or 25000.") from None


def moment(text: str, label: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        raise AuditError(f"{label}: {text!r} is not a date. Write it like 2024-07-31.") from None


def view(
    handler: Callable[[Visit], Any], *, signed_in: bool = False, posts: bool = False, lists_audits: bool = False
) -> Callable[[Any, Any], Awaitable[Any]]:
    """`handler` runs on a thread, and returns a `Page` or a response."""

    async def respond(datasette: Any, request: Any) -> Any:
        visit = Visit(Site.of(datasette), request)
        try:
            await _admit(visit, signed_in, posts)
            if lists_audits:
                visit.visible = await visit.site.visible(request.actor)
            return await asyncio.to_thread(_answer, visit, handler)
        except AuditError as error:
            status = 404 if isinstance(error, Missing) else 413 if isinstance(error, TooLarge) else 400
            return _render(visit, Page("problem.html", {"ok": False, "errors": error.problems}, status))

    return respond


async def _admit(visit: Visit, signed_in: bool, posts: bool) -> None:
    site, actor = visit.site, visit.request.actor
    served = site.audits.get(visit.path.get("audit", "").lower())
    await site.require_view(actor, served)
    if served:
        visit.served = served
    elif "audit" in visit.path:
        raise Missing(f"There is no audit named {visit.path['audit']!r}.")
    if (signed_in or visit.posted) and visit.author is None:
        raise Forbidden(SIGN_IN)
    if visit.posted:
        if not posts:
            raise AuditError("This page takes no form.")
        visit.form = await read_form(visit.request)
        if not secrets.compare_digest(visit.form.get("icx_token").encode(), visit.token.encode()):
            raise Forbidden("The form has expired. Go back, copy what you typed, reload the page and try again.")


def _answer(visit: Visit, handler: Callable[[Visit], Any]) -> Any:
    with ExitStack() as stack:
        if "audit" in visit.path:
            visit.reader = stack.enter_context(snapshot.reading(visit.served.path))
            visit.record = choose_record(visit.reader.records(), visit.path["audit"], "The site")
        answer = handler(visit)
        if isinstance(answer, Download):
            answer.resources = stack.pop_all()
        return _render(visit, answer) if isinstance(answer, Page) else answer


@cache
def _templates() -> jinja2.Environment:
    # In a folder called `templates`, these would replace Datasette's own of the same name.
    return environment(Path(__file__).parent / "html")


def _render(visit: Visit, page: Page) -> Any:
    if visit.wants_json:
        body = msgspec.json.encode(page.data).decode()
        return Response(body, page.status, dict(HEADERS), "application/json; charset=utf-8")
    record = getattr(visit, "record", None)
    context = {"visit": visit, "urls": visit.urls, "name": record and record.name, **page.data, **page.extras}
    return Response.html(_templates().get_template(page.template).render(context), page.status, dict(HEADERS))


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
