"""Who may sign in to `icx-sql serve`, and the secret that lets them stay signed in when it restarts."""

import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from datasette.utils import baseconv
from itsdangerous import BadSignature, Signer

from icx_sql.files import PRIVATE_FILE, create_private

from .errors import SiteError

SESSION_SECONDS = 30 * 24 * 3600
_SECRET_BYTES = 32


class Team:
    """The file holds the secret, and then a line for each session that was ended by signing out."""

    def __init__(self, beside: Path, members: Sequence[str]) -> None:
        self.path, self.members = beside.with_suffix(".secret"), list(members)
        self.secret, *ended = _read_or_create(self.path)
        self._ended = set(ended)

    @property
    def label(self) -> str:
        """Names this site's cookies and drafts in a browser. It stays the same on another port."""
        return self._signature("site", "")[:10].replace("-", "_")

    def token_of(self, member: str) -> str:
        """The token in a member's sign-in link."""
        return self._signature("link", member)

    def member_with(self, token: str) -> str | None:
        given = token.encode()
        return next((m for m in self.members if secrets.compare_digest(self.token_of(m).encode(), given)), None)

    def includes(self, actor: dict[str, Any]) -> bool:
        """A team with no members accepts any actor whose cookie is validly signed."""
        return not self.members or actor.get("id") in self.members

    def new_session(self, datasette: Any, member: str) -> str:
        """A cookie in Datasette's format: the actor and its expiry, and also a name for the session."""
        expiry = baseconv.base62.encode(int(time.time()) + SESSION_SECONDS)
        return str(datasette.sign({"a": {"id": member}, "e": expiry, "s": secrets.token_hex(8)}, "actor"))

    def accepts(self, datasette: Any, cookie: str) -> bool:
        """Datasette itself checks the expiry."""
        session = _session(datasette, cookie)
        return bool(session) and self.includes(session["a"]) and session.get("s") not in self._ended

    def end_session(self, datasette: Any, cookie: str) -> None:
        """Record that the session has ended, so that a copy of its cookie is refused too."""
        if name := _session(datasette, cookie).get("s"):
            self._ended.add(name)
            # On a full disk the browser still forgets the cookie, and this server still refuses it.
            with suppress(OSError), self.path.open("a", encoding="ascii") as file:
                file.write(f"{name}\n")

    def _signature(self, purpose: str, text: str) -> str:
        return Signer(self.secret, salt=f"icx-{purpose}").get_signature(text).decode()


def _session(datasette: Any, cookie: str) -> dict[str, Any]:
    try:
        return dict(datasette.unsign(cookie, "actor"))
    except BadSignature:
        return {}


def _read_or_create(path: Path) -> list[str]:
    try:
        create_private(path)
        # A copy or a backup may have made it readable by others. Some file systems have no such rights.
        with suppress(OSError):
            path.chmod(PRIVATE_FILE)
        # It is new, or a full disk left it empty.
        if not path.stat().st_size:
            path.write_text(f"{secrets.token_hex(_SECRET_BYTES)}\n", encoding="ascii")
        lines = path.read_text(encoding="ascii", errors="replace").split()
    except OSError as error:
        raise SiteError(f"Cannot use {path}, which keeps people signed in: {error.strerror}.") from None
    if not lines or len(lines[0]) != 2 * _SECRET_BYTES:
        raise SiteError(f"{path} does not hold a site's secret. Move it away; everyone then gets a new link.")
    return lines
