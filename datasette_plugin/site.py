"""What one Datasette serves: which audits, from which files, and to whom."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from datasette import Forbidden

from icx_sql import AuditError
from icx_sql.findings import TABLES
from icx_sql.migrations import migrated_export
from icx_sql.reviews.log import Reviews
from icx_sql.scratch import Scratch
from icx_sql.snapshot.database_file import signature
from icx_sql.snapshot.plan import ID_COLUMNS, copied_tables
from icx_sql.storage.snapshot_reader import reading

from . import descriptions
from .forms import Form
from .open_cases import OpenCases
from .served import Served
from .team import Team
from .urls import Urls
from .wording import reason
from .workspace import Workspace

_HIDES_DESCRIPTIONS = ContextVar("hides_descriptions", default=False)
# These files hold people's values too, and `datasette *.sqlite` would serve them beside an export.
_COMPANIONS = (".reviews.sqlite", ".runs.sqlite")


@contextmanager
def without_descriptions() -> Iterator[None]:
    """Leave the audits' descriptions out of Datasette 0.65's metadata."""
    before = _HIDES_DESCRIPTIONS.set(True)
    try:
        yield
    finally:
        _HIDES_DESCRIPTIONS.reset(before)


class Site:
    def __init__(self, datasette: Any) -> None:
        self.datasette = datasette
        self.urls = Urls(datasette)
        self.is_version_1 = hasattr(datasette, "ensure_permission")
        # Only `icx-sql serve` has one. Without it, audits can be read and reviewed but not run.
        self.workspace: Workspace | None = None
        self.team: Team | None = None
        self.admit: Callable[..., Awaitable[None]] | None = None
        self.audits: dict[str, Served] = {}
        # The names of the databases that hold people's rows, or that could not be read to tell.
        self.private: set[str] = set()
        self.metadata: dict[str, Any] = {}
        self.problems: list[str] = []
        self.open_cases = OpenCases()
        # The latest forms that checked one person, by audit, author and the key in the answer's address.
        self.typed_people: dict[tuple[str, str | None, str], Form] = {}
        self._seen: Any = None
        # For each file: its signature, a folder for a migrated copy, and the file that pages read.
        self._copies: dict[Path, tuple[Any, Scratch, Path]] = {}
        self._following = asyncio.Lock()

    @staticmethod
    def of(datasette: Any) -> "Site":
        if not hasattr(datasette, "_icx_site"):
            datasette._icx_site = Site(datasette)
        site: Site = datasette._icx_site
        return site

    def sign_in_link(self, member: str, audit: str | None = None) -> str:
        assert self.team, "only `icx-sql serve` signs people in"
        return self.urls.page("-", "sign-in", token=self.team.token_of(member), audit=audit)

    async def follow(self) -> None:
        """Notice audits that have come or gone since the last request."""
        files = {name: Path(db.path) for name, db in self.datasette.databases.items() if db.path}
        async with self._following:
            now: Any = {name: signature(path, "-wal") for name, path in files.items()}
            # The log changes a moment before readers can see the commit, so a finished refresh counts as a change too.
            now = now, self.workspace and self.workspace.refreshes
            if now != self._seen:
                self.audits, self.private, self.problems = await asyncio.to_thread(self._find_audits, files)
                self.metadata = descriptions.metadata(self.audits.values(), self.urls)
                if self.is_version_1:
                    await descriptions.store(self.datasette, self.metadata, self.audits.values())
                    # Someone's own Datasette shows its config to strangers, and this names audits and columns.
                    if self.team:
                        descriptions.configure(self.datasette, self.metadata)
                self._seen = now

    def _find_audits(self, files: dict[str, Path]) -> tuple[dict[str, Served], set[str], list[str]]:
        audits: dict[str, Served] = {}
        private = {database for database, path in files.items() if path.name.endswith(_COMPANIONS)}
        problems = []
        for database, path in files.items():
            reviews = self.workspace.reviews if self.workspace else Reviews(path)
            try:
                with reading(readable := self._migrated(path)) as reader:
                    for record in reader.records():
                        audits.setdefault(record.name, Served(database, readable, record, reviews))
                        private.add(database)
            except (AuditError, sqlite3.Error) as error:
                problems.append(f"A database could not be read: {reason(error)}")
                private.add(database)
        return audits, private, problems

    def _migrated(self, path: Path) -> Path:
        now = signature(path, "-wal")
        if path not in self._copies or self._copies[path][0] != now:
            folder = Scratch()
            self._copies[path] = now, folder, migrated_export(path, folder.path / path.name)
        return self._copies[path][2]

    def delete_copies(self) -> None:
        """A server that is told to stop runs no exit handler."""
        for _, folder, _ in self._copies.values():
            folder.close()

    def find(self, name: str) -> Served | None:
        """The audit with this very name, or else one whose name differs only in case."""
        alike = (served for known, served in self.audits.items() if known.lower() == name.lower())
        return self.audits.get(name) or next(alike, None)

    def audit_with_ids_in(self, database: str, table: str | None, column: str) -> str | None:
        """The name of an audit, if this column holds ids that open its cases."""
        # In `individuals` and `flagged`, a column such as `neighbour_id` is the source's.
        others = {"excluded", "cells"} if column == "id" else {"excluded", "cells", "individuals", "flagged"}
        for name, served in self.audits.items() if column in ID_COLUMNS else ():
            if served.database == database and table in [served.record.table_of(t) for t in TABLES if t not in others]:
                return name
        return None

    def hidden_tables(self) -> list[tuple[str, str]]:
        """The database and name of each table that a snapshot adds. An owner's `allow` blocks would overlook them."""
        return [(served.database, table) for served in self.audits.values() for table in served.record.aids.values()]

    async def hidden_queries(self, actor: Any) -> list[tuple[str, str]]:
        """The database and name of each example query that reads an audit which the actor may not see."""
        visible = {served.record.name for served in await self.visible(actor)}
        hidden = [served for name, served in self.audits.items() if name not in visible]
        return [(served.database, query) for served in hidden for query in descriptions.example_queries(served.record)]

    def closed_to_strangers(self, action: str) -> list[str]:
        """On someone's own Datasette, our databases need a sign-in unless its configuration has a rule for them."""
        if self.team:
            return []
        closed = [database for database in sorted(self.private) if not self._has_owners_rule(database, action)]
        # With `--crossdb`, this database's SQL reads all the others.
        return [*closed, "_memory"] if closed and action == "execute-sql" and self.datasette.crossdb else closed

    def _has_owners_rule(self, database: str, action: str) -> bool:
        if not self.is_version_1:
            with without_descriptions():
                return self.datasette.metadata("allow", database=database) is not None
        config = self.datasette.config
        levels = config, (config.get("databases") or {}).get(database) or {}
        return any(level.get("allow") is not None or action in (level.get("permissions") or {}) for level in levels)

    def described(self) -> dict[str, Any]:
        return {} if _HIDES_DESCRIPTIONS.get() else {"databases": self.metadata}

    async def require_view(self, actor: Any, served: Served | None = None) -> None:
        """A page draws on all of an audit's tables, so it needs the right to see them all."""
        tables = [(served.database, table) for table in copied_tables(served.record)] if served else []
        if self.is_version_1:
            from datasette.resources import TableResource

            if served is None:
                await self.datasette.ensure_permission(action="view-instance", actor=actor)
            for table in tables:
                await self.datasette.ensure_permission(action="view-table", resource=TableResource(*table), actor=actor)
            return
        # Datasette 0.65 copies all metadata for each check. Our descriptions hold no rules, and would slow it down.
        with without_descriptions():
            if served is None:
                await self.datasette.ensure_permissions(actor, ["view-instance"])
            for table in tables:
                widening = [("view-table", table), ("view-database", table[0]), "view-instance"]
                await self.datasette.ensure_permissions(actor, widening)

    async def visible(self, actor: Any) -> list[Served]:
        allowed = []
        for served in self.audits.values():
            with suppress(Forbidden):
                await self.require_view(actor, served)
                allowed.append(served)
        return allowed
