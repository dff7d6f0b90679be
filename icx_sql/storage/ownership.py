"""Tell an audit's own tables from the user's tables of the same names."""

from ..compiler.steps import Step
from ..compiler.tables import AUDITS_TABLE, ownership_mark
from ..compiler.templates import purpose, render
from ..engines import Engine
from ..engines.base import CheckFailed
from ..errors import AuditError


def require_own(engine: Engine, owner: str, tables: list[str]) -> None:
    """Fail if one of these exists and `owner` did not create it, or if icx-sql did not create `icx_audits`."""
    select = render("results/guard", engine.dialect, relation_names=tables, mark=ownership_mark(owner))
    engine.run(Step("ownership", "check", purpose("results/guard"), select, []))


def foreign_tables(engine: Engine, owner: str, tables: list[str]) -> list[str]:
    """Those that exist, and that `owner` did not create."""
    try:
        require_own(engine, owner, tables)
    except CheckFailed as failure:
        taken = {cause.values["name"].lower() for cause in failure.causes}
        if AUDITS_TABLE in taken:
            raise AuditError("foreign_register") from None
        return [table for table in tables if table.lower() in taken]
    return []
