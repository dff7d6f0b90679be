"""Signing in and out."""

from typing import Any

from datasette import Forbidden, Response

from ..site import Site
from ..team import SESSION_SECONDS
from ..views import Page, Visit, see_other


async def sign_in(datasette: Any, request: Any) -> Any:
    site = Site.of(datasette)
    if site.team is None or (member := site.team.member_with(request.args.get("token", ""))) is None:
        raise Forbidden("This link has expired. Use the one that `icx-sql serve` printed for you when it last started.")
    audit = request.args.get("audit", "")
    response = Response.redirect(site.urls.page(audit) if site.find(audit) else site.urls.page())
    cookie = site.team.new_session(datasette, member)
    response.set_cookie("ds_actor", cookie, max_age=SESSION_SECONDS, httponly=True, samesite="lax")
    return response


def sign_out(visit: Visit) -> Any:
    if not visit.posted:
        return Page("sign_out.html", {"signed_in_as": visit.author})
    if visit.site.team:
        visit.site.team.end_session(visit.site.datasette, visit.request.cookies.get("ds_actor", ""))
    response = see_other(visit.urls.page("-", "sign-out"))
    response.set_cookie("ds_actor", "", expires=0, max_age=0)
    return response
