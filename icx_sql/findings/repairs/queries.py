"""Read what a FixOut run stored."""

import math
from collections.abc import Sequence
from typing import Literal, get_args

from ...compiler.steps import result_names
from ...compiler.tables import ResultTable
from ...engines import Reader, Row
from ...spec.loader import MAX_NAME_BYTES
from ...storage.origins import training_source
from ...storage.record import SOURCE_MARK, Record, read_records
from ..gaps.verdicts import Verdicts, load_verdicts
from .tables import MODELS, REPAIR_TABLES

Explainer = Literal["shap", "lime"]
Sampling = Literal["random", "submodular"]
Aggregation = Literal["absolute", "signed"]
Weighting = Literal["equal", "contribution"]
_TYPES = {"explainer": Explainer, "sampling": Sampling, "aggregation": Aggregation, "weighting": Weighting}
# The values of each of these parameters, the default first.
CHOICES = {name: get_args(kind) for name, kind in _TYPES.items()}
MAX_REPAIR_NAME_BYTES = MAX_NAME_BYTES - len("_fixout_original")
# The share of rows that is held out from training.
TEST_SHARE = 0.3


def audit_name(name: str, model: str) -> str:
    return f"{name}_fixout_{model}"


def repair_tables(name: str) -> list[str]:
    return [f"{name}_fixout_{relation}" for relation in REPAIR_TABLES]


def repair_name(record: Record) -> str | None:
    """The name of the FixOut run that made this audit, if one did."""
    name, _, model = record.name.rpartition("_fixout_")
    return name if name and model in MODELS and record.facts["source"].startswith(SOURCE_MARK) else None


def own_repair_tables(record: Record) -> dict[str, ResultTable]:
    """A FixOut run's own tables if this is the audit of its ensemble, with which they are copied and listed."""
    name = repair_name(record)
    is_holder = name and record.name == audit_name(name, "ensemble")
    return dict(zip(repair_tables(name), REPAIR_TABLES.values(), strict=True)) if name and is_holder else {}


def related_repair(record: Record, records: Sequence[Record]) -> Record | None:
    """The ensemble's audit from the run that made this audit, or from a run of its name on the same rows."""
    wanted = audit_name(repair_name(record) or record.name, "ensemble").lower()
    run = next((other for other in records if other.name.lower() == wanted and own_repair_tables(other)), None)
    return run if run and _are_of_the_same_rows(record, run) else None


def _are_of_the_same_rows(record: Record, run: Record) -> bool:
    if repair_name(record):
        return bool(record.facts["source"] == run.facts["source"])
    source, fingerprint = training_source(run)
    if fingerprint:
        return bool(fingerprint == record.facts["fingerprint"])
    # The run has no fingerprint of its rows. Match the source's name and size, if the same release stored both.
    return bool(
        record.facts["format_version"] == run.facts["format_version"]
        and record.facts["source"] == source
        and math.ceil(TEST_SHARE * record.facts["audited_rows"]) == run.facts["source_rows"]
    )


def load_repair(reader: Reader, record: Record) -> Row:
    tables = result_names(reader.dialect, f"{repair_name(record)}_fixout")
    found = {
        relation: reader.rows(f"SELECT * FROM {tables[relation]} ORDER BY {info.order}")
        for relation, info in REPAIR_TABLES.items()
        if relation != "predictions"
    }
    source, fingerprint = training_source(record)
    repair: Row = found.pop("summary")[0] | found | {"source": source, "fingerprint": fingerprint}
    return repair | {"top_sensitive": sensitive_in_top(found["contributions"])}


def repair_verdicts(reader: Reader, record: Record) -> list[Verdicts]:
    """The gaps in the predictions of the original and of the ensemble. Empty if an audit was replaced or removed."""
    audits = {other.name: other for other in read_records(reader) if other.facts["source"] == record.facts["source"]}
    names = [audit_name(repair_name(record) or record.name, model) for model in ("original", "ensemble")]
    return [load_verdicts(reader, audits[name]) for name in names] if audits.keys() >= set(names) else []


def sensitive_in_top(features: list[Row]) -> list[str]:
    return [str(row["feature"]) for row in features if row["sensitive"] and row["in_top_before"]]
