"""The Datasette plugin: its hooks. Everything else is imported when a Datasette starts."""

import json
from contextlib import nullcontext
from typing import Any

from datasette import hookimpl

_DATABASE_ACTIONS = ("view-database", "view-database-download", "execute-sql")


@hookimpl
def register_routes() -> list[tuple[str, Any]]:
    from .routes import ROUTES

    return ROUTES


@hookimpl
def asgi_wrapper(datasette: Any) -> Any:
    from .datasette_csv import safe_csv
    from .site import without_descriptions

    site = _site(datasette)

    def wrap(app: Any) -> Any:
        async def answer(scope: Any, receive: Any, send: Any) -> None:
            # Datasette 0.65 shows this page to anyone, and our descriptions name audits and columns.
            hiding = without_descriptions() if "/-/metadata" in scope["path"] else nullcontext()
            with hiding, safe_csv(site, scope, send) as (scope, send):
                await app(scope, receive, send)

        async def entrance(scope: Any, receive: Any, send: Any) -> None:
            if scope["type"] != "http":
                await app(scope, receive, send)
                if scope["type"] == "lifespan":
                    site.delete_copies()
                return
            await datasette.invoke_startup()
            await site.follow()
            await (site.admit(answer, scope, receive, send) if site.admit else answer(scope, receive, send))

        return entrance

    return wrap


@hookimpl
def menu_links(datasette: Any) -> list[dict[str, str]]:
    return [{"href": datasette.urls.path("/-/icx"), "label": "Fairness audits"}]


@hookimpl
def render_cell(value: Any, column: str, table: str | None, database: str, datasette: Any) -> Any:
    from markupsafe import Markup

    site = _site(datasette)
    if value is not None and (audit := site.audit_with_ids_in(database, table, column)):
        return Markup('<a href="{}">{}</a>').format(site.urls.individual(audit, value), value)
    return None


@hookimpl(optionalhook=True)
def permission_resources_sql(datasette: Any, actor: Any, action: str) -> Any:
    """Datasette 1.0's form of `permission_allowed`."""

    async def denials() -> Any:
        from datasette.permissions import PermissionSQL

        site = _site(datasette)
        hidden = [(database, None) for database in site.closed_to_strangers(action) if actor is None]
        if action in ("view-query", "view-table"):
            hidden += site.hidden_tables() if action == "view-table" else await site.hidden_queries(actor)
        rules = (
            "SELECT json_extract(value, '$[0]') AS parent, json_extract(value, '$[1]') AS child, 0 AS allow, "
            "'hidden by icx-sql' AS reason FROM json_each(:icx_hidden)"
        )
        return PermissionSQL(rules, {"icx_hidden": json.dumps(hidden)}) if hidden else None

    return denials if action in (*_DATABASE_ACTIONS, "view-query", "view-table") else None


# The next four hooks are Datasette 0.65's. They are optional because 1.0 does not have them.
@hookimpl(optionalhook=True)
def skip_csrf(datasette: Any, scope: Any) -> bool:
    # The check in 0.65 crashes on a file upload, and loses what was typed. `views.py` checks every form's own token.
    return bool(scope["path"].startswith(datasette.urls.path("/-/icx/")))


@hookimpl(optionalhook=True)
def get_metadata(datasette: Any) -> dict[str, Any]:
    return dict(_site(datasette).described())


@hookimpl(optionalhook=True)
def canned_queries(datasette: Any, database: str) -> Any:
    from .descriptions import example_queries

    # The same for every actor, because Datasette looks a query up again without one.
    records = [served.record for served in _site(datasette).audits.values() if served.database == database]
    return {name: query for record in records for name, query in example_queries(record).items()}


@hookimpl(optionalhook=True)
def permission_allowed(datasette: Any, actor: Any, action: str, resource: Any) -> Any:
    async def unless_hidden() -> bool | None:
        return False if tuple(resource) in await _site(datasette).hidden_queries(actor) else None

    # A table or a query with no rule of its own goes by its database's.
    if actor is None and action in _DATABASE_ACTIONS and resource in _site(datasette).closed_to_strangers(action):
        return False
    if action == "view-table" and resource and tuple(resource) in _site(datasette).hidden_tables():
        return False
    return unless_hidden if action == "view-query" and resource else None


def _site(datasette: Any) -> Any:
    from .site import Site

    return Site.of(datasette)
