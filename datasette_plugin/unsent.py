"""Give a refused form back to its sender, so that nothing typed is lost."""

from typing import Any
from urllib.parse import quote, urlsplit

from .forms import MAX_FORM_MB, Form

_TOKENS = ("csrftoken", "icx_token")
# Fields that the user did not type. They are sent again, but not shown.
_NOT_TYPED = ("icx_draft", "seen", "evidence", "known", "onwards", "keep")


def is_from_this_site(request: Any) -> bool:
    """Another site's form must not be offered for sending again, since a click would then act on it."""
    if site := request.headers.get("sec-fetch-site"):
        return site in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is None or urlsplit(origin).netloc == request.headers.get("host")


def is_small(request: Any) -> bool:
    """A stranger's form is read only if it is small. An upload could not be given back anyway."""
    length = request.headers.get("content-length", "")
    return length.isdecimal() and len(length) < 12 and int(length) <= MAX_FORM_MB * 1_000_000


def confirm_saved(form: Form, answer: Any) -> None:
    """A redirect means that the form was saved. A cookie then tells `static/drafts.js` to delete its draft."""
    if form.get("icx_draft") and getattr(answer, "status", None) == 303:
        answer.set_cookie("icx_saved", quote(form.get("icx_draft"), safe="")[:3000], max_age=3600, samesite="lax")


def fields(form: Form) -> list[tuple[str, str]]:
    return [(key, value) for key, values in form.values.items() if key not in _TOKENS for value in values]


def typed(form: Form) -> list[tuple[str, str]]:
    return [(key, value) for key, value in fields(form) if value.strip() and key not in _NOT_TYPED]
