"""Tell an audit's own tables from the user's tables of the same names."""

from ..compiler.steps import Step
from ..compiler.tables import AUDITS_TABLE, ownership_mark
from ..compiler.templates import purpose, render
from ..engines import Engine
from ..engines.base import CheckFailed
from ..errors import AuditError


def foreign_tables(engine: Engine, owner: str, tables: list[str]) -> list[str]:
    """Those that the ownership guard would stop a run from replacing."""

    def are_ours(names: list[str]) -> bool:
        select = render("results/guard", engine.dialect, relation_names=names, mark=ownership_mark(owner))
        try:
            engine.run(Step("ownership", "check", purpose("results/guard"), select, []))
        except CheckFailed:
            return False
        return True

    if are_ours(tables):
        return []
    if not are_ours([owner + " has no table of this name"]):
        raise AuditError(f"The table {AUDITS_TABLE} here was not made by icx-sql, so nothing is changed.")
    return [table for table in tables if not are_ours([table])]
