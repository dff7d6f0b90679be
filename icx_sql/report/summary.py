"""An audit for a terminal, a notebook or a program: the verdict first, and then what lies behind it."""

from ..engines import Reader, Row
from ..findings import FINDINGS
from ..findings.answer.words import load_answer
from ..findings.consistency.words import in_a_line, warnings
from ..grammar import plural
from ..presentation.definition import up_to
from ..presentation.layout import Block
from ..storage.record import Record


def summary(reader: Reader, record: Record) -> list[Block]:
    """One screen."""
    spec, metrics, answer = record.spec, record.metrics(reader), load_answer(reader, record)
    noun = "row" if spec.person else "individual"
    scored = plural(metrics["individuals"], f"scored {noun}" if metrics["unscored"] else noun)
    if spec.person:
        scored += f" of {plural(_people(reader, record), 'person', 'people')}"
    heading = f"Audit {record.name!r}: {scored}, each compared with {up_to(spec)}the {spec.k} most similar."
    titled = {"How firm": answer.firmness, "The rule itself": answer.rule, "The filing": answer.filing}
    titled["Next"] = [step.text for step in answer.steps]
    flags = f"{plural(metrics['licc'], 'is', 'are')} flagged as unlike them: {in_a_line(metrics)}."
    on_people: Block = [" ".join([heading, flags, *warnings(metrics, spec)])]
    on_groups: list[Block] = [
        [*answer.warnings, " ".join([answer.headline, *answer.why, *answer.others, *answer.limits])],
        [f"{title}: {' '.join(sentences)}" for title, sentences in titled.items() if sentences],
    ]
    return [*on_groups, on_people] if spec.protected else [on_people, *on_groups]


def details(reader: Reader, record: Record) -> list[Block]:
    """What lies behind the summary."""
    return [block for finding in FINDINGS for block in finding.details(reader, record)]


def summary_json(reader: Reader, record: Record) -> Row:
    return {key: value for finding in FINDINGS for key, value in finding.json(reader, record).items()}


def _people(reader: Reader, record: Record) -> int:
    """How many people the scored rows are of. A row that names no one is a person by itself."""
    tables = record.tables(reader)
    (row,) = reader.rows(
        f"SELECT count(DISTINCT person) + count(*) - count(person) AS people FROM {tables['codes']} AS codes "
        f"JOIN {tables['scores']} AS scores ON scores.id = codes.id WHERE consistency IS NOT NULL"
    )
    return int(row["people"])
