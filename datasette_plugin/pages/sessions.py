"""Signing in and out."""

from contextlib import suppress
from typing import Any

from datasette import Response
from itsdangerous import BadSignature

from ..responses import Page, see_other
from ..site import Site
from ..team import SESSION_SECONDS
from ..views import SIGN_IN, error_page
from ..visit import Visit


async def sign_in(datasette: Any, request: Any) -> Any:
    site = Site.of(datasette)
    if site.team is None or (member := site.team.member_with(request.args.get("token", ""))) is None:
        problem = "This link is incomplete, or has expired." if "token" in request.args else SIGN_IN
        return error_page(Visit(site, request), "sign_in.html", [problem])
    response = Response.redirect(_first_page(site, request))
    cookie, is_https = site.team.new_session(datasette, member), request.scheme == "https"
    response.set_cookie("ds_actor", cookie, max_age=SESSION_SECONDS, httponly=True, samesite="lax", secure=is_https)
    response.set_cookie("icx_wanted", "", expires=0, max_age=0)
    return response


def _first_page(site: Site, request: Any) -> str:
    """The link's audit, or else the page from which this browser was turned away."""
    if site.find(audit := request.args.get("audit", "")):
        return site.urls.page(audit)
    with suppress(BadSignature):
        return str(site.datasette.unsign(request.cookies.get("icx_wanted", ""), "icx-wanted"))
    return site.urls.page()


def sign_out(visit: Visit) -> Any:
    if not visit.posted:
        return Page("sign_out.html", {"signed_in_as": visit.author})
    if visit.site.team:
        visit.site.team.end_session(visit.site.datasette, visit.request.cookies.get("ds_actor", ""))
    response = see_other(visit.urls.page("-", "sign-in" if visit.site.team else "sign-out"))
    response.set_cookie("ds_actor", "", expires=0, max_age=0)
    return response
