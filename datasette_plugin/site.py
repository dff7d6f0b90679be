"""What one Datasette serves: which audits, from which files, and to whom."""

import asyncio
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from datasette import Forbidden

from icx_sql import AuditError
from icx_sql.compiler.relations import RELATIONS
from icx_sql.record import Record
from icx_sql.reviews import Reviews

from . import descriptions, snapshot
from .urls import Urls

if TYPE_CHECKING:
    from .workspace import Workspace


@dataclass
class Served:
    database: str
    path: Path
    record: Record
    reviews: Reviews


class Site:
    def __init__(self, datasette: Any) -> None:
        self.datasette = datasette
        self.urls = Urls(datasette)
        # Only `icx-sql serve` has one. Without it, audits can be read and reviewed but not run.
        self.workspace: Workspace | None = None
        self.audits: dict[str, Served] = {}
        self.metadata: dict[str, Any] = {}
        self.problems: list[str] = []
        self._seen: Any = None
        self._following = asyncio.Lock()

    @staticmethod
    def of(datasette: Any) -> "Site":
        if not hasattr(datasette, "_icx_site"):
            datasette._icx_site = Site(datasette)
        site: Site = datasette._icx_site
        return site

    @property
    def is_version_1(self) -> bool:
        return hasattr(self.datasette, "ensure_permission")

    async def follow(self) -> None:
        """Notice audits that have come or gone since the last request."""
        files = {name: Path(db.path) for name, db in self.datasette.databases.items() if db.path}
        async with self._following:
            now: Any = {name: snapshot.signature(path, "-wal") for name, path in files.items()}
            # A commit reaches the log a moment before readers can see it.
            now = now, self.workspace and self.workspace.refreshes
            if now != self._seen:
                self.audits, self.problems = await asyncio.to_thread(self._find_audits, files)
                self.metadata = descriptions.metadata(self)
                if self.is_version_1:
                    await descriptions.store(self)
                self._seen = now

    def _find_audits(self, files: dict[str, Path]) -> tuple[dict[str, Served], list[str]]:
        audits: dict[str, Served] = {}
        problems = []
        for database, path in files.items():
            reviews = self.workspace.reviews if self.workspace else Reviews(path)
            try:
                with snapshot.reading(path) as reader:
                    for record in reader.records():
                        audits.setdefault(record.name.lower(), Served(database, path, record, reviews))
            except (AuditError, sqlite3.Error) as error:
                problems.append(f"A database could not be read: {error}")
        return audits, problems

    def audit_with_ids_in(self, database: str, table: str | None) -> str | None:
        for served in self.audits.values():
            name = served.record.name
            if served.database == database and table in [f"{name}_{r}" for r in RELATIONS if r != "excluded"]:
                return name
        return None

    async def require_view(self, actor: Any, served: Served | None = None) -> None:
        """A page draws on all of an audit's tables, so it needs the right to see them all."""
        tables = snapshot.table_names(served.record) if served else []
        if self.is_version_1:
            from datasette.resources import TableResource

            if served is None:
                await self.datasette.ensure_permission(action="view-instance", actor=actor)
            for table in tables:
                resource = TableResource(served and served.database, table)
                await self.datasette.ensure_permission(action="view-table", resource=resource, actor=actor)
        elif served is None:
            await self.datasette.ensure_permissions(actor, ["view-instance"])
        else:
            for table in tables:
                widening = [("view-table", (served.database, table)), ("view-database", served.database)]
                await self.datasette.ensure_permissions(actor, [*widening, "view-instance"])

    async def visible(self, actor: Any) -> list[Served]:
        allowed = []
        for served in self.audits.values():
            try:
                await self.require_view(actor, served)
            except Forbidden:
                continue
            allowed.append(served)
        return allowed
