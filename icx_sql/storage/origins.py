"""Where an audit's rows came from, read from the label in `icx_audits.source`."""

import glob
import re
from dataclasses import dataclass
from pathlib import PureWindowsPath

from ..engines import is_url
from ..sources.parquet import COLLECTION_MARK
from .record import SOURCE_MARK, Record


@dataclass(frozen=True)
class Origin:
    """The parts of the label that an audit keeps of its source."""

    # A path, a URL, a table's name, or a kind of frame.
    place: str
    table: str | None
    sheet: str | None
    # Whether the place is a folder or a pattern of Parquet files.
    is_collection: bool

    @property
    def name(self) -> str:
        """The place without its folder."""
        if not is_url(self.place):
            # This class splits at both kinds of slash, whichever system wrote the path.
            parts = PureWindowsPath(self.place).parts or (".",)
            # A pattern keeps the folders from its first wildcard on, since they can give columns.
            wild = [place for place, part in enumerate(parts) if self.is_collection and glob.has_magic(part)]
            return "/".join(parts[wild[0] if wild else -1 :])
        scheme, _, address = self.place.partition("?")[0].partition("://")
        is_on_disk = address.lower().startswith(("/", "%2f"))
        return f"{scheme}://{'…/' + PureWindowsPath(address).name if is_on_disk else address}"

    def without_folder(self, text: str) -> str:
        return text.replace(self.place, self.name)


def origin_of(record: Record) -> Origin:
    # FixOut wraps the label of the source that it trained on.
    label, _ = training_source(record)
    # A table in a zip may lie in a folder of that zip.
    table = r"(?:(?<=\.[zZ][iI][pP]), table (.*?)|, table ([^/\\]*?))?"
    rest = rf"(?:, sheet ([^/\\]*)|, an Ibis table|({COLLECTION_MARK}))?"
    parts = re.fullmatch(f"(.*?){table}{rest}", label, re.DOTALL)
    assert parts
    place, member, table, sheet, collection = parts.groups()
    return Origin(place, member or table, sheet, bool(collection))


def predictions_label(source: str, fingerprint: str) -> str:
    """The `source` of a FixOut run's audits, which names the rows that the run began with."""
    return f"{SOURCE_MARK}{source} (fingerprint {fingerprint})"


def training_source(record: Record) -> tuple[str, str | None]:
    """The source and the fingerprint that `predictions_label` wrote. Without a fingerprint, the whole label."""
    label = record.facts["source"].removeprefix(SOURCE_MARK)
    parts = re.fullmatch(r"(?s)(.*) \(fingerprint ([0-9a-f]{32})\)", label)
    return (parts[1], parts[2]) if parts else (label, None)
