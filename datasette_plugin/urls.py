"""Where each page lives."""

from typing import Any
from urllib.parse import quote, urlencode


class Urls:
    def __init__(self, datasette: Any) -> None:
        self.datasette = datasette.urls

    def page(self, *parts: str, **query: Any) -> str:
        """Arguments that are None or empty are left out. A list repeats its key."""
        path = "/".join(["/-/icx", *(quote(part, safe="") for part in parts)])
        given = {key: value for key, value in query.items() if value is not None and value not in ("", [])}
        return str(self.datasette.path(path)) + (f"?{urlencode(given, doseq=True)}" if given else "")

    def individual(self, audit: str, individual: Any, **query: Any) -> str:
        # A browser would resolve these two as folders.
        if str(individual) in (".", ".."):
            return self.page(audit, "individual", id=individual, **query)
        return self.page(audit, "individual", str(individual), **query)
