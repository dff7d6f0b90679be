"""Check the host name and the sign-in of every request to `icx-sql serve`, also for Datasette's own pages."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any

from datasette import Request, Response
from datasette.actor_auth_cookie import actor_from_request

from .errors import SiteError
from .responses import PRIVATE_HEADERS, see_other
from .site import Site
from .team import Team
from .views import view

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_HOST = re.compile(r"(?P<name>[a-z0-9._-]+|\[[0-9a-f:.]+\])(:[0-9]+)?")
# A browser shares cookies between the ports of one host, so there these names end in the site's label.
_COOKIES = (b"ds_actor", b"ds_csrftoken", b"icx_wanted")
# The sign-in page and its files.
_OPEN_TO_ALL = ("sign-in", "site.css", "site.js")
_WRONG_HOST = "This site does not answer to that host name. If it is yours, start `icx-sql serve` with --allow-host.\n"
# A view that no stranger gets past: it shows the sign-in page, or gives a posted form back.
_turn_away = view(lambda visit: None, signed_in=True, posts=True)


class Door:
    def __init__(self, site: Site, team: Team, is_public: bool, hosts: Iterable[str]) -> None:
        self.site, self.team, self.is_public = site, team, is_public
        self.hosts = {*_LOOPBACK, *hosts}

    async def admit(self, app: Any, scope: Any, receive: Any, send: Any) -> None:
        has_port = re.search(rb":[0-9]+$", dict(scope["headers"]).get(b"host", b""))
        in_browser = {name: b"%s_%s" % (name, self.team.label.encode()) for name in _COOKIES if has_port}
        headers = [(k, self._own_cookies(v, in_browser) if k == b"cookie" else v) for k, v in scope["headers"]]
        scope, send = scope | {"headers": headers}, partial(_send_as_private, send, in_browser)
        if answer := await self._intercept(Request(scope, receive)):
            await answer.asgi_send(send)
        else:
            await app(scope, receive, send)

    def _own_cookies(self, header: bytes, in_browser: dict[bytes, bytes]) -> bytes:
        """Under the names that Datasette knows, and without a sign-in that is no longer accepted."""
        plain = {renamed: name for name, renamed in in_browser.items()}
        # Of two cookies with one name the last counts, so ours go after any from another Datasette.
        cookies = sorted(header.split(b";"), key=lambda cookie: cookie.strip().partition(b"=")[0] in plain)
        return b"; ".join(own for cookie in cookies if self._is_accepted(own := _renamed(cookie, plain)))

    def _is_accepted(self, cookie: bytes) -> bool:
        name, _, value = cookie.partition(b"=")
        return name.strip() != b"ds_actor" or self.team.accepts(self.site.datasette, value.decode("latin-1"))

    async def _intercept(self, request: Any) -> Any:
        """The response to a request that must not reach Datasette, or None."""
        urls = self.site.urls
        # Another site can point a name of its own at 127.0.0.1, and a browser then lets its scripts read the answers.
        if _name_in(request.headers.get("host", "")) not in self.hosts:
            return Response.text(_WRONG_HOST, status=400)
        is_open = self.is_public or request.path in (urls.page("-", name) for name in _OPEN_TO_ALL)
        if not is_open and not self._is_signed_in(request):
            asked_for = {"json": ".json"} if request.path.endswith(".json") else {}
            stranger = Request(request.scope | {"actor": None, "url_route": {"kwargs": asked_for}}, request.receive)
            return await _turn_away(self.site.datasette, stranger)
        # Datasette's own button would leave the session valid, and the drafts in the browser.
        if request.path == urls.datasette.logout():
            return see_other(urls.page("-", "sign-out"))
        return None

    def _is_signed_in(self, request: Any) -> bool:
        datasette, cookie = self.site.datasette, request.cookies.get("ds_actor", "")
        return self.team.accepts(datasette, cookie) and bool(actor_from_request(datasette, request))


def host_name(given: str) -> str:
    """Check a value of `--allow-host`."""
    if name := _name_in(given):
        return name
    raise SiteError(f"--allow-host takes one host name, such as audits.example.org, and not {given!r}.")


def _name_in(host: str) -> str | None:
    """Without the port, which a tunnel may change."""
    found = _HOST.fullmatch(host.lower())
    return found["name"] if found else None


def _renamed(cookie: bytes, names: dict[bytes, bytes]) -> bytes:
    name, sign, rest = cookie.strip().partition(b"=")
    return names.get(name, name) + sign + rest


async def _send_as_private(send: Any, in_browser: dict[bytes, bytes], message: Any) -> None:
    if message["type"] == "http.response.start":
        ours = {key.encode(): value.encode() for key, value in PRIVATE_HEADERS.items()}
        others = [(key, value) for key, value in message["headers"] if key.lower() not in ours]
        others = [(k, _renamed(v, in_browser) if k.lower() == b"set-cookie" else v) for k, v in others]
        message = message | {"headers": [*others, *ours.items()]}
    await send(message)
