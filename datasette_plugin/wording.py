"""Errors and notices as the pages show them, away from the form that defines an audit."""

from typing import Any

from icx_sql import AuditError
from icx_sql.problems import Wording

from .spec_form.messages import FORM


class PageWording(Wording):
    """A setting is named by its label, as on the form. The form's own fixes, such as "Untick it", do not apply."""

    front_end = "page"

    def setting(self, kind: str, name: str, value: str | None) -> str:
        return FORM.setting(kind, name, value)


PAGE = PageWording()


def sentences(error: AuditError) -> list[str]:
    return [PAGE.sentence(cause) for cause in error.causes]


def reason(error: Exception) -> str:
    return error.worded(PAGE) if isinstance(error, AuditError) else str(error)


def worded_notices(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [row | {"message": PAGE.notice(row)} for row in rows]
