"""The tables behind the pages of findings, as files for a spreadsheet."""

from icx_sql.storage.amounts import worse_off, worse_off_columns

from ..listings import table_listing
from ..spreadsheet import csv_download
from ..views import Download, Visit
from .gaps import GAP_FILTERS

SUMMARIES = (
    *("gaps", "gaps_by", "balance", "scorecard", "groups", "parity", "amounts"),
    *("sweep", "funnel", "exclusions", "comparator_summary"),
)


def summary_file(visit: Visit) -> Download:
    """Under the filters of the page that links to it."""
    relation = visit.path["relation"]
    # The scorecard's attributes are not protected columns.
    return table_listing(visit, relation, "rowid", () if relation == "scorecard" else GAP_FILTERS).download(relation)


def worse_off_file(visit: Visit) -> Download:
    rows = (row.values() for row in worse_off(visit.reader, visit.record))
    return csv_download(f"{visit.record.name}_worse_off.csv", worse_off_columns(visit.record), map(list, rows))
