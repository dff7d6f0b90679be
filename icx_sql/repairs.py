"""What a FixOut run stored, and what it means. Reading it needs none of FixOut's libraries."""

from collections.abc import Hashable, Iterator, Sequence

from .compiler.plan import result_names
from .compiler.relations import RelationInfo
from .engines import Reader, Row
from .record import SOURCE_MARK, Record
from .spec.loading import MAX_NAME_BYTES
from .wording import METRIC_WORDS, PARITY_MEASURES, figure

MODELS = {"original": "Original", "ensemble": "FixOut", "dropped": "All dropped"}
CHOICES = {
    "explainer": ("shap", "lime"),
    "sampling": ("random", "submodular"),
    "aggregation": ("absolute", "signed"),
    "weighting": ("equal", "contribution"),
}
MAX_REPAIR_NAME_BYTES = MAX_NAME_BYTES - len("_fixout_original")
# A verdict that holds in fewer resamples than this gets a warning.
STABLE = 0.9

# In the order in which they are created.
REPAIR_RELATIONS = {
    "contributions": RelationInfo("TABLE", "Each feature's contribution and rank, before and after.", "rank_before"),
    "members": RelationInfo("TABLE", "The ensemble's models and their weights.", "member"),
    "suggestions": RelationInfo(
        "TABLE", "Columns that look sensitive, or are proxies.", "column_name, reason, protected"
    ),
    "predictions": RelationInfo("TABLE", "The three models' answers for the test rows."),
    "comparison": RelationInfo("TABLE", "The three models' accuracy, parity and consistency.", "attribute, position"),
    "summary": RelationInfo("TABLE", "FixOut's verdict and settings.", "name"),
}


def audit_name(name: str, model: str) -> str:
    return f"{name}_fixout_{model}"


def repair_tables(name: str) -> list[str]:
    return [f"{name}_fixout_{relation}" for relation in REPAIR_RELATIONS]


def repair_name(record: Record) -> str | None:
    """The name of the FixOut run that made this audit, if one did."""
    name, _, model = record.name.rpartition("_fixout_")
    return name if name and model in MODELS and record.facts["source"].startswith(SOURCE_MARK) else None


def own_repair_tables(record: Record) -> dict[str, RelationInfo]:
    """A run's tables go wherever the audit of its ensemble goes."""
    name = repair_name(record)
    is_holder = name and record.name == audit_name(name, "ensemble")
    return dict(zip(repair_tables(name), REPAIR_RELATIONS.values(), strict=True)) if name and is_holder else {}


def related_repair(record: Record, records: Sequence[Record]) -> Record | None:
    """The ensemble's audit from the run that made this audit, or that shares its name."""
    wanted = audit_name(repair_name(record) or record.name, "ensemble").lower()
    return next((other for other in records if other.name.lower() == wanted and own_repair_tables(other)), None)


def load_repair(reader: Reader, record: Record) -> Row:
    tables = result_names(reader.dialect, f"{repair_name(record)}_fixout")
    found = {
        relation: reader.rows(f"SELECT * FROM {tables[relation]} ORDER BY {info.order}")
        for relation, info in REPAIR_RELATIONS.items()
        if relation != "predictions"
    }
    repair: Row = found.pop("summary")[0] | found | {"source": record.facts["source"].removeprefix(SOURCE_MARK)}
    leaning = [row["feature"] for row in found["contributions"] if row["sensitive"] and row["in_top_before"]]
    ordinary = sum(not row["sensitive"] for row in found["contributions"])
    cautions = verdict_warnings(leaning, ordinary, repair["top_k"], repair["min_sensitive"], repair["stability"])
    return repair | {"top_sensitive": leaning, "warnings": list(cautions)}


def verdict_warnings(
    leaning: Sequence[Hashable], ordinary: int, top_k: int, min_sensitive: int, stability: float
) -> Iterator[str]:
    """`leaning` is the sensitive features in the top k. `ordinary` counts the features that are not sensitive."""
    if 0 < len(leaning) < min_sensitive:
        amount = "Exactly one sensitive feature is" if len(leaning) == 1 else f"{len(leaning)} sensitive features are"
        yield (
            f"{amount} among the top {top_k}: {', '.join(map(str, leaning))}. The rule asks for {min_sensitive}, "
            "so the model passes although it relies on a sensitive feature. To repair it, "
            "lower min_sensitive to 1 (--min-sensitive 1)."
        )
    if len(leaning) >= min_sensitive and ordinary + min_sensitive <= top_k:
        yield (
            f"Only {ordinary} of the features are not sensitive, so sensitive ones reach the top {top_k} however "
            "little they count. Set top_k (--top-k) to auto, or to a smaller number."
        )
    if stability < STABLE:
        yield (
            f"The verdict is uncertain: it holds in only {stability:.0%} of resamples. "
            "Raise explained_rows (--explained-rows)."
        )


def repair_verdict(repair: Row) -> list[str]:
    leaning, k = ", ".join(repair["top_sensitive"]) or "none", repair["top_k"]
    lines = [
        f"The model is {'unfair' if repair['unfair'] else 'fair'} by the rule of {repair['min_sensitive']} sensitive "
        f"among the top {k} features. Sensitive features there: {leaning}.",
        f"That verdict holds in {repair['stability']:.0%} of resamples of the explained rows.",
    ]
    if not repair["unfair"]:
        return [*lines, "The model is left as it is."]
    return [
        *lines,
        f"An ensemble of {len(repair['members'])} models replaces it, and "
        f"{'still fails' if repair['unfair_after'] else 'passes'} the same rule. "
        f"Shuffling the sensitive columns changes {repair['shuffle_change_before']:.1%} of the original's predictions, "
        f"and {repair['shuffle_change_after']:.1%} of the ensemble's.",
    ]


def repair_figures(repair: Row) -> list[list[str]]:
    """The comparison with a column for each model: a label, and then three figures."""
    rows, width = repair["comparison"], len(MODELS)
    titles = {"accuracy": "Accuracy", "threshold": "Threshold", "shuffle_change": "Changed by shuffling"}
    titles |= {key: title for key, (title, _) in METRIC_WORDS.items()}
    lines = [[title, *(figure(row[key]) for row in rows[:width])] for key, title in titles.items()]
    for start in range(0, len(rows), width):
        models = rows[start : start + width]
        for key, (title, _) in PARITY_MEASURES.items():
            if key in models[0]:
                lines.append([f"{title}: {models[0]['attribute']}", *(figure(row[key]) for row in models)])
    return lines


def suggestion_text(row: Row) -> str:
    use = "The model uses it." if row["in_model"] else "The model does not use it."
    if row["reason"] == "name":
        return f"{row['column_name']} looks sensitive by its name. {use}"
    return (
        f"{row['column_name']} is a proxy for {row['protected']}: it removes {row['strength']:.0%} of the "
        f"uncertainty about it. {use}"
    )
