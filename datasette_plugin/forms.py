"""Read a POST, within limits."""

import shutil
from dataclasses import dataclass, field
from functools import cache
from io import BytesIO
from pathlib import Path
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

    def save_file(self, path: Path) -> None:
        self.file.file_object.seek(0)
        with path.open("wb") as target:
            shutil.copyfileobj(self.file.file_object, target)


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
