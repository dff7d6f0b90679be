"""The public functions that come before an audit: look at a source, and get a spec to start from."""

from pathlib import Path
from typing import Any, Unpack

from .arguments import ReadingKeywords, SourceLike
from .demo import DEMOS, Demo
from .drafts.drafter import StartingSpec, draft
from .drafts.preset import PRESETS
from .drafts.table import draft_for_reading
from .engines import DuckDBStore, Location
from .sources.kinds import READABLE_FILES
from .sources.opener import opened, sheets_or_tables
from .sources.parquet import is_collection
from .sources.preview import Preview, preview_of

__all__ = ["PRESETS", "READABLE_FILES", "StartingSpec", "demos", "preview", "sheet_names", "starting_spec"]


def demos() -> dict[str, Demo]:
    """The public data sets that come with the package, by name. Each has a `title`, `credit`, `source` and `spec`."""
    return dict(DEMOS)


def sheet_names(source: Location) -> list[str]:
    """What `sheet=` can pick: the sheets of an xlsx file, or the tables of a SQLite file or of a zip with several.

    Args:
        source: A file's path. Any other kind of file gives an empty list.
    """
    path = Path(source).expanduser()
    return [] if is_collection(path) else sheets_or_tables(path, str(source))


def preview(source: SourceLike, *, table: str | None = None, **reading: Unpack[ReadingKeywords]) -> Preview:
    """A source as an audit would read it. A remote table is fetched. The parameters are as for `audit`."""
    with opened(DuckDBStore(None), source, table, reading) as (engine, rows):
        return preview_of(engine, rows)


def starting_spec(
    source: SourceLike,
    choices: dict[str, Any],
    *,
    table: str | None = None,
    preset: str | None = None,
    weigh: bool = False,
    **reading: Unpack[ReadingKeywords],
) -> StartingSpec:
    """Draft a spec, as `icx-sql init` does. A remote table is fetched. Other parameters are as for `audit`.

    Args:
        choices: A spec as a dict, with no attributes. An outcome with only a `column` is taken for an amount. If the
            draft asks about a column, list that here under `keep` or `leave_out`. With a `preset`, it may be empty.
        preset: Start from what is known of a kind of table. `PRESETS` has the names.
        weigh: Propose weights. They describe what the decider did, which need not be what is fair.
    """
    with opened(DuckDBStore(None), source, table, reading, draft_for_reading(choices)) as (engine, rows):
        return draft(engine, rows, choices, preset, weigh)
