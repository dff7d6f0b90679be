"""PostgreSQL, through psycopg."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from decimal import Decimal
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from ..columns import Column, Kind
from ..dialects import PostgresDialect
from ..errors import AuditError, needed, suggestion
from .base import Engine, Row, Warehouse

if TYPE_CHECKING:
    import ibis
    import pyarrow

OLDEST_VERSION = 14
_MONEY = 790
# By the type's OID, with Arrow's name for it.
_TYPES: dict[int, tuple[Kind, str]] = {
    16: ("boolean", "bool"),
    20: ("integer", "int64"),
    21: ("integer", "int16"),
    23: ("integer", "int32"),
    700: ("decimal", "float32"),
    701: ("double", "float64"),
    1700: ("decimal", ""),
    1082: ("date", "date32"),
    1114: ("timestamp", "timestamp[us]"),
    1184: ("timestamp", ""),
    **dict.fromkeys((19, 25, 1042, 1043), ("text", "string")),
}
_FIXES = {
    "42501": "Ask for USAGE on the source's schema, SELECT on its table, TEMPORARY on the database, "
    "and CREATE on the schema for the results, which --schema chooses.",
    "2BP01": "Drop what depends on the old audit, or give this one another name.",
    "57014": "If no one cancelled it, raise statement_timeout.",
    "53100": "Free some space on the server.",
}


class PostgresEngine(Engine):
    dialect: PostgresDialect
    terms_per_second = 3e7

    def __init__(self, connection: Any, schema: str | None) -> None:
        self.connection, self.dialect = connection, PostgresDialect(schema)
        self.failures = (needed("psycopg", "postgres").Error,)

    def rows(self, sql: str) -> list[Row]:
        cursor = self.connection.execute(sql, prepare=False)
        names = [column.name for column in cursor.description or ()]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()] if names else []

    def batches(self, sql: str) -> Iterator[list[tuple[Any, ...]]]:
        with self.connection.transaction(), self.connection.cursor("icx_batches") as cursor:
            cursor.execute(sql)
            yield from iter(lambda: cursor.fetchmany(10_000), [])

    def arrow(self, sql: str) -> "pyarrow.Table":
        import pyarrow

        cursor = self.connection.execute(sql, prepare=False)
        rows, arrays = cursor.fetchall(), {}
        for position, column in enumerate(cursor.description):
            kind, alias = _TYPES.get(column.type_code, ("other", "string"))
            values = [row[position] for row in rows]
            values = [value if value is None else str(value) for value in values] if kind == "other" else values
            if any(isinstance(value, Decimal) and not value.is_finite() for value in values):
                # Arrow's decimals have no NaN.
                values = [value if value is None else float(value) for value in values]
            arrays[column.name] = pyarrow.array(values, pyarrow.type_for_alias(alias) if alias else None)
        return pyarrow.table(arrays)

    def columns(self, relation: str) -> list[Column]:
        described = self.connection.execute(f"SELECT * FROM {relation} LIMIT 0", prepare=False).description
        return [
            Column(c.name, "decimal", cast="NUMERIC")
            if c.type_code == _MONEY
            else Column(c.name, _TYPES[c.type_code][0] if c.type_code in _TYPES else "other")
            for c in described
        ]

    def find_table(self, written: str) -> str:
        """As written if there is such a table, and otherwise as PostgreSQL reads the name."""
        for name in (self.dialect.table_name(written), written):
            found = self.rows(f"SELECT CAST(to_regclass({self.dialect.string(name)}) AS TEXT) AS name")[0]["name"]
            if found:
                return str(found)
        visible = self.rows(
            "SELECT table_schema || '.' || table_name AS name FROM information_schema.tables "
            "WHERE table_schema NOT IN ('pg_catalog', 'information_schema') ORDER BY 1 LIMIT 2000"
        )
        raise AuditError(f"There is no table {written!r}. {suggestion(written, (row['name'] for row in visible))}")

    def check_writable(self) -> None:
        schema = self.dialect.string(self.dialect.schema) if self.dialect.schema else "current_schema()"
        found = self.rows(
            f"SELECT nspname, has_schema_privilege(oid, 'CREATE') AS may FROM pg_namespace WHERE nspname = {schema}"
        )
        if not found:
            raise AuditError(f"There is no schema {schema} for the results. Create it, or choose one with --schema.")
        if not found[0]["may"]:
            raise AuditError(
                f"Permission denied: the results need CREATE on the schema {found[0]['nspname']!r}. "
                "Ask for it, or choose another with --schema."
            )

    @contextmanager
    def working(self) -> Iterator[None]:
        # Temporary tables go with the connection. One that Ibis lent us lives on, so they are dropped as well.
        try:
            yield
        finally:
            with suppress(*self.failures):
                mine = "relnamespace = pg_my_temp_schema() AND relname ^@ 'icx_work_' AND relkind IN ('r', 'v')"
                for row in self.rows(f"SELECT relname, relkind = 'v' AS is_view FROM pg_class WHERE {mine}"):
                    kind = "VIEW" if row["is_view"] else "TABLE"
                    self.rows(self.dialect.drop(kind, f"pg_temp.{row['relname']}") + " CASCADE")

    @contextmanager
    def configured(self, settings: dict[str, str]) -> Iterator[None]:
        before = {key: self.rows(f"SELECT current_setting('{key}') AS v")[0]["v"] for key in settings}
        try:
            for key, value in settings.items():
                self.rows(f"SET {key} = {self.dialect.string(value)}")
            yield
        finally:
            with suppress(*self.failures):
                for key, value in before.items():
                    self.rows(f"SET {key} = {self.dialect.string(value)}")

    @contextmanager
    def publishing(self) -> Iterator[None]:
        with self.explaining("The results could not be saved"), self.connection.transaction():
            # Runs that finish together take turns.
            self.rows("SELECT pg_advisory_xact_lock(hashtext('icx_audits'))")
            yield

    def explain(self, error: Exception) -> str:
        cause = str(error).strip().splitlines()[0].rstrip(".")
        if self.connection.closed:
            return f"the connection was lost ({cause}). Nothing is half written; run it again."
        return f"{cause}. {_FIXES.get(getattr(error, 'sqlstate', ''), '')}".strip()


class PostgresStore(Warehouse):
    """Reached by a URL, or through the connection of an Ibis backend."""

    def __init__(self, url: str | None, schema: str | None, backend: Any = None) -> None:
        self._psycopg, self._backend = needed("psycopg", "postgres"), backend
        self._parts = _parse(self._psycopg, url) if url else backend.con.info.get_parameters()
        port = f":{self._parts['port']}" if "port" in self._parts else ""
        super().__init__(f"postgresql://{self._parts.get('host', '')}{port}/{self._parts.get('dbname', '')}", schema)

    @property
    def address(self) -> str:
        user = self._parts.get("user")
        return self.label.replace("//", f"//{quote(user, safe='')}@", 1) if user else self.label

    @contextmanager
    def reading(self) -> Iterator[PostgresEngine]:
        with nullcontext(self._backend.con) if self._backend else closing(self._connect()) as connection:
            if connection.info.server_version < OLDEST_VERSION * 10_000:
                raise AuditError(f"icx-sql needs PostgreSQL {OLDEST_VERSION} or later. Upgrade, or pass --copy.")
            if not connection.autocommit:
                raise AuditError("A run manages its own transaction. Connect Ibis with autocommit=True.")
            engine = PostgresEngine(connection, self.schema)
            with engine.explaining(f"{self.label} failed"), engine.configured(dict(engine.dialect.session_settings)):
                yield engine

    def ibis_table(self, name: str) -> "ibis.Table":
        import ibis

        self._backend = self._backend or ibis.postgres.from_connection(self._connect())
        return self._backend.table(name.lower(), database=self.schema)

    def _connect(self) -> Any:
        try:
            defaults = {"application_name": "icx-sql", "connect_timeout": 20}
            return self._psycopg.connect(**defaults | self._parts | {"client_encoding": "UTF8"}, autocommit=True)
        except self._psycopg.Error as error:
            cause = " ".join(str(error).split())
            raise AuditError(f"Cannot connect to {self.label}: {cause} Check the URL and the server.") from None


def _parse(psycopg: Any, url: str) -> dict[str, Any]:
    # The driver's own complaints quote the URL, and it would take part of an unescaped password for the host.
    refusal = AuditError(
        "That is not a valid PostgreSQL URL. Write postgresql://user:password@host:port/database, "
        "with any @, /, ? or % in the password percent-encoded, or set PGPASSWORD."
    )
    try:
        parts: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(re.sub(r"^[^:]+", "postgresql", url))
    except psycopg.Error:
        raise refusal from None
    if "@" in parts.get("host", "") + parts.get("dbname", "") or not re.fullmatch(r"[\d,]*", parts.get("port", "")):
        raise refusal
    return parts
