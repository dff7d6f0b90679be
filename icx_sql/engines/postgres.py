"""PostgreSQL, through psycopg."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Any

from ..columns import Column, Kind
from ..dialects import PostgresDialect
from ..errors import AuditError, needed, suggestion
from . import postgres_urls
from .base import Engine, Row, Warehouse
from .postgres_values import arrow_array, lenient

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
_READ_ONLY = "A standby or a read-only session cannot run an audit. Use the primary, or audit a local copy with --copy."
_TOO_WIDE = "PostgreSQL has room for about 500 numeric attributes. Use fewer, or audit a local copy with --copy."
_FIXES = {
    "25006": _READ_ONLY,
    "54000": _TOO_WIDE,
    "54011": _TOO_WIDE,
    "22003": "PostgreSQL cannot compute with numbers beyond about 1e150, or as near to 0 as 1e-300. "
    "Rescale the column, or audit a local copy with --copy.",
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
        self.connection = connection
        self.failures = (needed("psycopg", "postgres").Error,)
        with self.explaining("PostgreSQL failed"):
            here = self.rows("SELECT current_schema() AS schema, pg_backend_pid() AS process")[0]
        self.dialect = PostgresDialect(schema or here["schema"])
        # A pooler such as PgBouncer makes up the process id that it announces.
        self._is_pooled: bool = here["process"] != connection.info.backend_pid

    @contextmanager
    def session(self) -> Iterator[None]:
        """A pooler may hand the server's connection to someone else after each transaction, so there we use one."""
        transaction = self.connection.transaction() if self._is_pooled else nullcontext()
        with transaction, self.configured(dict(self.dialect.session_settings)):
            yield

    def rows(self, sql: str) -> list[Row]:
        cursor = lenient(self.connection.cursor()).execute(sql, prepare=False)
        names = [column.name for column in cursor.description or ()]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()] if names else []

    def batches(self, sql: str) -> Iterator[list[tuple[Any, ...]]]:
        with self.connection.transaction(), self.connection.cursor("icx_batches") as cursor:
            lenient(cursor).execute(sql)
            yield from iter(lambda: cursor.fetchmany(10_000), [])

    def arrow(self, sql: str) -> "pyarrow.Table":
        import pyarrow

        cursor = lenient(self.connection.cursor()).execute(sql, prepare=False)
        rows, arrays = cursor.fetchall(), {}
        for position, column in enumerate(cursor.description):
            kind, alias = _TYPES.get(column.type_code, ("other", "string"))
            arrays[column.name] = arrow_array([row[position] for row in rows], kind, alias)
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
        if self.rows("SHOW transaction_read_only")[0]["transaction_read_only"] == "on":
            raise AuditError(_READ_ONLY)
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
        # Temporary tables go with the connection. A pooler's or Ibis's lives on, so they are dropped as well.
        others = self._scratch_relations()
        try:
            yield
        finally:
            with suppress(*self.failures):
                for kind, name in self._scratch_relations() - others:
                    self.rows(self.dialect.drop(kind, f"pg_temp.{self.dialect.quote(name)}") + " CASCADE")

    def _scratch_relations(self) -> set[tuple[str, str]]:
        named = "relnamespace = pg_my_temp_schema() AND relname ^@ 'icx_work_' AND relkind IN ('r', 'v')"
        found = self.rows(f"SELECT relname, relkind = 'v' AS is_view FROM pg_class WHERE {named}")
        return {("VIEW" if row["is_view"] else "TABLE", row["relname"]) for row in found}

    @contextmanager
    def configured(self, settings: dict[str, str]) -> Iterator[None]:
        command = "SET LOCAL" if self._is_pooled else "SET"
        before = {key: self.rows(f"SELECT current_setting('{key}') AS v")[0]["v"] for key in settings}
        try:
            for key, value in settings.items():
                self.rows(f"{command} {key} = {self.dialect.string(value)}")
            yield
        finally:
            with suppress(*self.failures):
                for key, value in before.items():
                    self.rows(f"{command} {key} = {self.dialect.string(value)}")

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
        self._parts = postgres_urls.parse(self._psycopg, url) if url else backend.con.info.get_parameters()
        if backend and "host" in self._parts:
            # The driver adds the address that it found for the host, which can change.
            self._parts.pop("hostaddr", None)
        super().__init__(postgres_urls.label(self._parts), schema, postgres_urls.first_label(self._parts))

    @property
    def address(self) -> str:
        return postgres_urls.address(self._parts)

    @contextmanager
    def reading(self) -> Iterator[PostgresEngine]:
        with nullcontext(self._backend.con) if self._backend else closing(self._connect()) as connection:
            if connection.info.server_version < OLDEST_VERSION * 10_000:
                raise AuditError(f"icx-sql needs PostgreSQL {OLDEST_VERSION} or later. Upgrade, or pass --copy.")
            if not connection.autocommit:
                raise AuditError("A run manages its own transaction. Connect Ibis with autocommit=True.")
            engine = PostgresEngine(connection, self.schema)
            with engine.explaining(f"{self.label} failed"), engine.session():
                yield engine

    def ibis_table(self, name: str) -> "ibis.Table":
        import ibis

        self._backend = self._backend or ibis.postgres.from_connection(self._connect())
        with self.reading() as engine:
            schema = engine.dialect.schema
        return self._backend.table(name.lower(), database=schema)

    def _connect(self) -> Any:
        try:
            defaults = {"application_name": "icx-sql", "connect_timeout": 20}
            return self._psycopg.connect(**defaults | self._parts | {"client_encoding": "UTF8"}, autocommit=True)
        except self._psycopg.Error as error:
            cause = " ".join(str(error).split())
            raise AuditError(f"Cannot connect to {self.label}: {cause} Check the URL and the server.") from None
