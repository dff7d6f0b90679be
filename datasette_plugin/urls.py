"""Where each page lives."""

from typing import Any
from urllib.parse import quote, urlencode


class Urls:
    def __init__(self, datasette: Any) -> None:
        self.datasette = datasette.urls

    def page(self, /, *parts: str, **query: Any) -> str:
        """Arguments that are None or empty are left out. A list repeats its key."""
        path = "/".join(["/-/icx", *(quote(part, safe="") for part in parts)])
        given = {key: value for key, value in query.items() if value is not None and value not in ("", [])}
        return str(self.datasette.path(path)) + (f"?{urlencode(given, doseq=True)}" if given else "")

    def page_with(self, query: dict[str, Any], *parts: str) -> str:
        """For templates. Jinja's calls reserve some keywords, and a visitor can put any key in a query."""
        return self.page(*parts, **query)

    def at_page(self, query: dict[str, Any], page: int) -> str:
        """The open list's URL, with this query and page number."""
        return f"?{urlencode(query | {'page': page}, doseq=True)}"

    def individual(self, audit: str, individual: Any, /, **query: Any) -> str:
        return self._of_person(audit, "individual", individual, query)

    def tied(self, audit: str, individual: Any, /, **query: Any) -> str:
        return self._of_person(audit, "tied", individual, query)

    def _of_person(self, audit: str, page: str, individual: Any, query: dict[str, Any]) -> str:
        # In a path, a browser would take these ids for folders.
        if str(individual) in (".", ".."):
            return self.page(audit, page, id=individual, **query)
        return self.page(audit, page, str(individual), **query)
