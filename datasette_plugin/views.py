"""What every page shares: permissions, the CSRF check, and answering as HTML or JSON."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import jinja2
import msgspec
from datasette import Forbidden, Response

from icx_sql import AuditError, Spec, load_spec
from icx_sql.findings import FINDINGS
from icx_sql.findings.finding import Missing as Missing
from icx_sql.findings.finding import Tab
from icx_sql.lists.groups import MOST_OFFERED
from icx_sql.lists.typed import number
from icx_sql.presentation.templates import environment
from icx_sql.reviews.log import Review
from icx_sql.storage.record import Record
from icx_sql.storage.snapshot_reader import SnapshotReader, SnapshotRecord, reading

from . import unsent
from .forms import Form, TooLarge, read_form
from .served import Served
from .site import Site
from .workspace import Workspace

# No copy stays in a cache, and no other site frames an answer, loads it or learns its address.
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
SIGN_IN = "You are not signed in."


class Unsent(Exception):
    """A form whose sender is not signed in, or was signed in otherwise when its page was made."""


@dataclass
class Page:
    """`data` is the JSON, and what the template shows."""

    template: str
    data: dict[str, Any]
    status: int = 200
    # For the template alone.
    extras: dict[str, Any] = field(default_factory=dict)


class Visit:
    """One request. To a finding, it is a `Request`."""

    served: Served
    record: SnapshotRecord
    reader: SnapshotReader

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
        if not actor or "_r" in actor or (self.site.team and not self.site.team.includes(actor)):
            return None
        return next((str(actor[key]) for key in ("display", "name", "username", "login", "id") if key in actor), None)

    @property
    def token(self) -> str:
        """Every form carries it, against CSRF. It is as good after a restart as the sign-in is."""
        return str(self.site.datasette.sign(self.author, "icx-form"))

    @property
    def can_sign_out(self) -> bool:
        """Other ways of signing in, such as a proxy's, are not ours to end."""
        return self.author is not None and "ds_actor" in self.request.cookies

    @property
    def workspace(self) -> Workspace:
        if self.site.workspace is None:
            raise Missing("This site serves an exported snapshot. To run audits, start it with `icx-sql serve`.")
        return self.site.workspace

    @property
    def audits(self) -> list[Record]:
        return self._beside(self.visible)

    @property
    def tabs(self) -> list[Tab]:
        audits = self._beside(self.site.audits.values())
        return [tab for finding in FINDINGS for tab in finding.tabs if tab.is_shown(self.record, audits)]

    def parameter(self, name: str) -> str:
        return self.query.get(name)

    def variables(self) -> dict[str, Any]:
        """What every template can use."""
        return {"visit": self, "urls": self.urls, "name": self.record.name if hasattr(self, "record") else None}

    def group_choices(self, with_reference: bool) -> dict[str, list[str]]:
        """For a filter: the largest known groups of each protected column, and the one that is chosen."""
        choices: dict[str, list[str]] = {name: [] for name in self.record.spec.protected}
        for row in self.reader.rows(
            f"SELECT attribute, value, privileged FROM {self.record.tables(self.reader)['groups']} "
            "WHERE NOT is_intersection AND value NOT IN ('(missing)', '(unknown)') ORDER BY individuals DESC, value"
        ):
            has_room = len(choices[row["attribute"]]) < MOST_OFFERED or row["value"] == self.query.get("value")
            if has_room and (with_reference or not row["privileged"]):
                choices[row["attribute"]].append(row["value"])
        return choices

    def latest_reviews(self, ids: Iterable[str] | None = None) -> dict[str, dict[str, Any]]:
        latest = {review.id: review for review in self.reviews if review.latest and review.attached}
        wanted = latest.values() if ids is None else self.with_changes(latest[key] for key in ids if key in latest)
        return {review.id: review.public() for review in wanted}

    @cached_property
    def reviews(self) -> list[Review]:
        """All of the audit's, newest first, each under the id that its person has in this run."""
        return self.served.attached_reviews(self.reader)

    def forget_reviews(self) -> None:
        """So that they are read again."""
        vars(self).pop("reviews", None)

    def with_changes(self, reviews: Iterable[Review]) -> list[Review]:
        """Some of `reviews`, each saying what has changed in its case since."""
        return self.served.with_changes(self.reader, reviews)

    def record_of(self, served: Served) -> SnapshotRecord:
        """As of this request's transaction."""
        for record in self.reader.records():
            if record.name == served.record.name:
                return record
        raise Missing(f"There is no audit named {served.record.name!r}.")

    def _beside(self, audits: Iterable[Served]) -> list[Record]:
        """Those that are in this audit's database."""
        return [served.record for served in audits if served.path == self.served.path]

    def tried_spec(self, query: Form | None = None) -> Spec:
        """The audit's spec, with any delta and penalty from the URL."""
        query = query or self.query
        tried = {key: number(query.get(key), key) for key in ("delta", "penalty") if query.get(key)}
        return load_spec(self.record.spec, **tried) if tried else self.record.spec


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
        except Forbidden:
            if visit.author:
                raise
            return _with_way_back(visit, sign_in_page(visit, SIGN_IN))
        except Unsent:
            problem = "The form has expired. Send it again." if visit.author else SIGN_IN
            kept = {"fields": unsent.fields(visit.form), "typed": unsent.typed(visit.form)}
            return _render(visit, Page("unsent.html", {"ok": False, "errors": [problem]}, 403, kept))
        except AuditError as error:
            status = 404 if isinstance(error, Missing) else 413 if isinstance(error, TooLarge) else 400
            kept = {"typed": unsent.typed(visit.form)}
            return _render(visit, Page("problem.html", {"ok": False, "errors": error.problems}, status, kept))

    return respond


def sign_in_page(visit: Visit, problem: str) -> Any:
    return _render(visit, Page("sign_in.html", {"ok": False, "errors": [problem]}, 403))


def _with_way_back(visit: Visit, response: Any) -> Any:
    """The sign-in link then leads to the page that the browser asked for."""
    request = visit.request
    if visit.site.team and request.method == "GET" and "text/html" in request.headers.get("accept", ""):
        # A browser would take `//name` and `/\name` for another site.
        address = "/" + request.full_path.lstrip("/\\")
        signed = visit.site.datasette.sign(address, "icx-wanted")
        response.set_cookie("icx_wanted", signed, max_age=600, httponly=True, samesite="lax")
    return response


async def _admit(visit: Visit, signed_in: bool, posts: bool) -> None:
    site, actor = visit.site, visit.request.actor
    # The form is read first, so that whatever goes wrong, what was typed can be given back.
    if visit.posted and posts:
        await _take_form(visit)
    served = site.find(visit.path.get("audit", ""))
    await site.require_view(actor, served)
    if served:
        visit.served = served
    elif "audit" in visit.path:
        # Otherwise a stranger could tell which names exist.
        if actor is None and site.closed_to_strangers("view-table"):
            raise Forbidden(SIGN_IN)
        raise Missing(f"There is no audit named {visit.path['audit']!r}.")
    if (signed_in or visit.posted) and visit.author is None:
        raise Forbidden(SIGN_IN)
    if visit.posted and not posts:
        raise AuditError("This page takes no form.")


async def _take_form(visit: Visit) -> None:
    if visit.author or unsent.is_small(visit.request):
        visit.form = await read_form(visit.request)
    if visit.author and secrets.compare_digest(visit.form.get("icx_token").encode(), visit.token.encode()):
        return
    if not unsent.is_from_this_site(visit.request):
        raise Forbidden("This form came from another site.")
    raise Unsent


def _answer(visit: Visit, handler: Callable[[Visit], Any]) -> Any:
    with ExitStack() as stack:
        if "audit" in visit.path:
            visit.reader = stack.enter_context(reading(visit.served.path))
            served, record = visit.served, visit.record_of(visit.served)
            if record.facts != served.record.facts:
                # The audit was run again a moment ago, so nothing that is remembered of it holds.
                visit.served = Served(served.database, served.path, record, served.reviews)
            visit.record = visit.served.record
        answer = handler(visit)
        unsent.confirm_saved(visit.form, answer)
        if isinstance(answer, Download):
            answer.resources = stack.pop_all()
        return _render(visit, answer) if isinstance(answer, Page) else answer


@cache
def templates() -> jinja2.Environment:
    # In a folder called `templates`, these would replace Datasette's own of the same name.
    return environment(Path(__file__).parent / "html")


def _render(visit: Visit, page: Page) -> Any:
    if visit.wants_json:
        body = msgspec.json.encode(page.data).decode()
        return Response(body, page.status, dict(HEADERS), "application/json; charset=utf-8")
    context = visit.variables() | page.data | page.extras
    return Response.html(templates().get_template(page.template).render(context), page.status, dict(HEADERS))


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
