"""The addresses of the people behind an audit's figures. The shared templates take this as `links`."""

import math
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from .visit import Visit


class Links:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._name = visit, visit.record.name

    def page(self, part: str, **query: Any) -> str:
        return self._visit.urls.page(self._name, part, **query)

    def people(self, attribute: str, group: str, who: str = "individuals", **query: Any) -> str:
        """`group` may also be `(reference)`, or `(all)` for everyone outside the reference group."""
        return self.page(who, attribute=attribute, group=group, **query)

    def scoring(self, tenth: int, delta: float | None) -> str:
        """The people in one bar of the histogram."""
        ends = [tenth / 10, math.nextafter((tenth + 1) / 10, 0)]
        return self.page("individuals", column=["consistency"] * 2, op=["min", "max"], value=ends, delta=delta)

    def gap(self, row: Mapping[str, Any]) -> str:
        return self.page("gaps", attribute=row["attribute"], value=row["value"])

    def matches(self, row: Mapping[str, Any]) -> str:
        return self.page("matches", attribute=row["attribute"], value=row["value"])

    def situation_test(self, row: Mapping[str, Any]) -> str:
        """A person's page, at their test for one protected column."""
        return self._visit.urls.individual(self._name, row["id"], test=row["attribute"]) + "#situation"

    def left_out(self, reason: str) -> str:
        """They have no scores, so they are shown in Datasette's own table."""
        served = self._visit.served
        table = self._visit.urls.datasette.table(served.database, served.record.table_of("excluded"))
        return f"{table}?{urlencode({'reason': reason})}"
