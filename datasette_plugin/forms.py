"""Read a POST, within limits."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from io import BytesIO
from typing import Any
from urllib.parse import parse_qs

from python_multipart import create_form_parser
from python_multipart.exceptions import FormParserError

from icx_sql.scratch import Scratch

from .errors import SiteError, TooLarge

MAX_UPLOAD_MB = 500
MAX_FORM_MB = 10
# The folder in which the parser keeps a large upload. If the site is killed, the next run clears it.
_spool = cache(Scratch)
_TOKENS = ("csrftoken", "icx_token")
# Fields that the user did not type. A refused form sends them again, but does not show them.
_NOT_TYPED = ("icx_draft", "seen", "evidence", "known", "onwards", "keep")


@dataclass
class Form:
    """The values of a form or a query string."""

    values: dict[str, list[str]] = field(default_factory=dict)
    file: Any = None

    @staticmethod
    def parse(text: str) -> "Form":
        return Form(parse_qs(text.replace("%00", ""), keep_blank_values=True))

    def get(self, key: str, default: str = "") -> str:
        return (self.values.get(key) or [default])[0]

    def all(self, key: str) -> list[str]:
        return self.values.get(key, [])

    def together(self, *keys: str) -> list[tuple[str, ...]]:
        """The filters that these keys describe together. A form sends blanks for those that were left alone."""
        return [given for given in zip(*map(self.all, keys), strict=False) if all(given[:2])]

    def grouped(self, key: str, value_key: str, usual: Iterable[str] = ()) -> dict[str, list[str]]:
        """The values that are given for each column that `key` names. The `usual` columns come first."""
        pairs = [(column, value) for column, value in self.together(key, value_key)]
        return {column: [v for named, v in pairs if named == column] for column in [*usual, *dict(pairs)]}

    def fields(self) -> list[tuple[str, str]]:
        return [(key, value) for key, values in self.values.items() if key not in _TOKENS for value in values]

    def typed(self) -> list[tuple[str, str]]:
        return [(key, value) for key, value in self.fields() if value.strip() and key not in _NOT_TYPED]


async def read_form(request: Any) -> Form:
    content_type = request.headers.get("content-type", "")
    is_upload = content_type.startswith("multipart/form-data")
    limit, form, size = MAX_UPLOAD_MB if is_upload else MAX_FORM_MB, Form(), 0

    def on_field(part: Any) -> None:
        name, value = (text.decode(errors="replace") for text in (part.field_name or b"", part.value or b""))
        form.values.setdefault(name, []).append(value.replace("\0", ""))

    try:
        sink: Any = BytesIO()
        if is_upload:
            headers = {"Content-Type": content_type.encode("latin-1")}
            config = {"UPLOAD_DIR": str(_spool().path)}
            sink = create_form_parser(headers, on_field, lambda file: setattr(form, "file", file), config)
        # The body is read to its end even past the limit: a browser shows no answer until it has sent everything.
        while True:
            message = await request.receive()
            size += len(message.get("body", b""))
            if size <= limit * 1_000_000:
                sink.write(message.get("body", b""))
            if not message.get("more_body"):
                break
        if size > limit * 1_000_000:
            raise TooLarge(f"That is more than the limit of {limit} MB. Use `icx-sql audit` for a larger table.")
        if not is_upload:
            return Form.parse(sink.getvalue().decode(errors="replace"))
        sink.finalize()
    except FormParserError:
        raise SiteError("The upload did not arrive whole. Try again.") from None
    return form
