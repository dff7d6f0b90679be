"""Errors and notices as the pages show them, away from the form that defines an audit."""

from typing import Any

from icx_sql import AuditError
from icx_sql.problems import COMMAND, Wording
from icx_sql.spec.keys import find_key


class PageWording(Wording):
    """A setting is named by its label on the form. One that the form lacks is named by its flag."""

    front_end = "page"

    def setting(self, kind: str, name: str, value: str | None) -> str:
        key = None if kind == "command" else find_key(f"reading.{name}" if kind == "option" else name)
        if key is None:
            return COMMAND.setting(kind, name, value)
        return f"“{key.label}”" if value is None else f"“{key.label}” = “{key.choices.get(value, value)}”"


PAGE = PageWording()


def sentences(error: AuditError) -> list[str]:
    return [PAGE.sentence(cause) for cause in error.causes]


def reason(error: Exception) -> str:
    return error.worded(PAGE) if isinstance(error, AuditError) else str(error)


def worded_notices(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [row | {"message": PAGE.notice(row)} for row in rows]
