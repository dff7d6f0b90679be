"""The Datasette plugin: its hooks. Everything else is imported when a Datasette starts."""

from typing import Any

from datasette import hookimpl


@hookimpl
def register_routes() -> list[tuple[str, Any]]:
    from .routes import ROUTES

    return ROUTES


@hookimpl
def asgi_wrapper(datasette: Any) -> Any:
    def wrap(app: Any) -> Any:
        async def described_first(scope: Any, receive: Any, send: Any) -> None:
            if scope["type"] == "http":
                await datasette.invoke_startup()
                await _site(datasette).follow()
            await app(scope, receive, send)

        return described_first

    return wrap


@hookimpl
def menu_links(datasette: Any) -> list[dict[str, str]]:
    return [{"href": datasette.urls.path("/-/icx"), "label": "Fairness audits"}]


@hookimpl
def render_cell(value: Any, column: str, table: str | None, database: str, datasette: Any) -> Any:
    from markupsafe import Markup

    site = _site(datasette)
    audit = site.audit_with_ids_in(database, table)
    if audit and value is not None and column in ("id", "neighbour_id"):
        is_source_column = column == "neighbour_id" and table in (f"{audit}_individuals", f"{audit}_flagged")
        if not is_source_column:
            return Markup('<a href="{}">{}</a>').format(site.urls.individual(audit, value), value)
    return None


# Datasette 1.0 has none of the next three hooks, and needs none.
@hookimpl(optionalhook=True)
def skip_csrf(datasette: Any, scope: Any) -> bool:
    # The check in 0.65 crashes on a file upload. This page verifies the plugin's own token, as every form does.
    return bool(scope["path"] == datasette.urls.path("/-/icx/-/new"))


@hookimpl(optionalhook=True)
def get_metadata(datasette: Any) -> dict[str, Any]:
    return {"databases": _site(datasette).metadata}


@hookimpl(optionalhook=True)
def canned_queries(datasette: Any, database: str, actor: Any) -> Any:
    from .descriptions import example_queries

    async def permitted() -> dict[str, Any]:
        served = await _site(datasette).visible(actor)
        return {n: q for s in served if s.database == database for n, q in example_queries(s.record).items()}

    return permitted


def _site(datasette: Any) -> Any:
    from .site import Site

    return Site.of(datasette)
