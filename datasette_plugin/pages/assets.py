"""The style sheets and scripts."""

from pathlib import Path
from typing import Any

from datasette import NotFound, Response

from icx_sql.presentation.templates import stylesheet


async def static(request: Any) -> Any:
    name = request.url_vars["file"]
    path = Path(__file__).parent.parent / "static" / name
    if not path.is_file():
        raise NotFound(f"There is no file named {name}.")
    text = path.read_text(encoding="utf-8")
    if name.endswith(".css"):
        return Response(stylesheet() + text if name == "site.css" else text, content_type="text/css; charset=utf-8")
    return Response(text, content_type="text/javascript; charset=utf-8")
