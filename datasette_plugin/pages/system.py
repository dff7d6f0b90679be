"""Signing in, and the static files."""

import secrets
from pathlib import Path
from typing import Any

from datasette import Forbidden, Response

from icx_sql.html import stylesheet

from ..site import Site


async def sign_in(datasette: Any, request: Any) -> Any:
    site = Site.of(datasette)
    given = request.args.get("token", "").encode()
    if site.workspace is None or not secrets.compare_digest(given, site.workspace.sign_in_token.encode()):
        raise Forbidden("This link has expired. Use the one that `icx-sql serve` printed when it last started.")
    audit = request.args.get("audit", "")
    response = Response.redirect(site.urls.page(audit) if audit.lower() in site.audits else site.urls.page())
    cookie = datasette.sign({"a": {"id": site.workspace.user}}, "actor")
    response.set_cookie("ds_actor", cookie, httponly=True, samesite="lax")
    return response


async def static(request: Any) -> Any:
    name = request.url_vars["file"]
    text = (Path(__file__).parent.parent / "static" / name).read_text(encoding="utf-8")
    if name.endswith(".css"):
        return Response(stylesheet() + text, content_type="text/css; charset=utf-8")
    return Response(text, content_type="text/javascript; charset=utf-8")
