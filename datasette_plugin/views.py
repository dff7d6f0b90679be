"""What every page shares: the checks of permissions and against CSRF, and the page of an error."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from typing import Any
from urllib.parse import quote, urlsplit

from datasette import Forbidden

from icx_sql import AuditError
from icx_sql.findings.finding import Missing
from icx_sql.storage.snapshot_reader import reading

from .errors import NotFound, SiteError, TooLarge
from .forms import MAX_FORM_MB, read_form
from .responses import Download, Page, render
from .served import Served
from .site import Site
from .visit import Visit
from .wording import sentences

SIGN_IN = "You are not signed in."


class Unsent(Exception):
    """A form whose sender is signed out, or who opened it under another sign-in. It is given back to them."""


def view(
    handler: Callable[[Visit], Any],
    *,
    signed_in: bool = False,
    posts: bool = False,
    lists_audits: bool = False,
    rescue: Callable[[Visit, AuditError], Any] | None = None,
) -> Callable[[Any, Any], Awaitable[Any]]:
    """`handler` runs on a thread, and returns a `Page` or a response.

    `signed_in` turns strangers away even from a public site, `posts` accepts a form, and `lists_audits` fills in
    `visit.visible`. If what the page is about has gone, `rescue` may answer instead, to hand back what was typed.
    """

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
            return _with_way_back(visit, error_page(visit, "sign_in.html", [SIGN_IN]))
        except Unsent:
            problem = "The form has expired. Send it again." if visit.author else SIGN_IN
            return error_page(visit, "unsent.html", [problem])
        except AuditError as error:
            if rescue and visit.author and isinstance(error, Missing) and (answer := rescue(visit, error)):
                return render(visit, answer) if isinstance(answer, Page) else answer
            status = 404 if isinstance(error, Missing) else 413 if isinstance(error, TooLarge) else 400
            return error_page(visit, "problem.html", sentences(error), status)

    return respond


def error_page(visit: Visit, template: str, errors: list[str], status: int = 403) -> Any:
    return render(visit, Page(template, {"ok": False, "errors": errors}, status))


def _with_way_back(visit: Visit, response: Any) -> Any:
    """Remember in a cookie which page the browser asked for, so that the sign-in link can lead back to it."""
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
        raise NotFound(f"There is no audit named {visit.path['audit']!r}.")
    if (signed_in or visit.posted) and visit.author is None:
        raise Forbidden(SIGN_IN)
    if visit.posted and not posts:
        raise SiteError("This page takes no form.")


async def _take_form(visit: Visit) -> None:
    headers = visit.request.headers
    length = headers.get("content-length", "")
    # A stranger's form is read only if it is small. An upload could not be given back anyway.
    if visit.author or (length.isdecimal() and len(length) < 12 and int(length) <= MAX_FORM_MB * 1_000_000):
        visit.form = await read_form(visit.request)
    if visit.author and secrets.compare_digest(visit.form.get("icx_token").encode(), visit.token.encode()):
        return
    if not _is_from_this_site(headers):
        raise Forbidden("This form came from another site.")
    raise Unsent


def _is_from_this_site(headers: dict[str, str]) -> bool:
    """Another site's form must not be offered for sending again, since a click would then act on it."""
    if site := headers.get("sec-fetch-site"):
        return site in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is None or urlsplit(origin).netloc == headers.get("host")


def _answer(visit: Visit, handler: Callable[[Visit], Any]) -> Any:
    with ExitStack() as stack:
        if "audit" in visit.path:
            visit.reader = stack.enter_context(reading(visit.served.path))
            served, record = visit.served, visit.current(visit.served.record)
            if record.facts != served.record.facts:
                # The audit was run again a moment ago, so what `served` has cached is out of date.
                visit.served = Served(served.database, served.path, record, served.reviews)
            visit.record = visit.served.record
        answer = handler(visit)
        # A redirect means that the form was saved. A cookie then tells `static/drafts.js` to delete its draft.
        if (draft := visit.form.get("icx_draft")) and getattr(answer, "status", None) == 303:
            answer.set_cookie("icx_saved", quote(draft, safe="")[:3000], max_age=3600, samesite="lax")
        if isinstance(answer, Download):
            answer.resources = stack.pop_all()
        return render(visit, answer) if isinstance(answer, Page) else answer
