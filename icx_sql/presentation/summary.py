"""An audit's summary: the verdict first, and then what lies behind it."""

from collections.abc import Iterator
from itertools import groupby

from ..grammar import plural
from ..spec import Spec
from ..storage.headline import MOST_GROUPS, Headline
from ..storage.record import Record
from . import amounts, comparators, definition, findings, funnel, rates
from .layout import Block, Table
from .verdicts import verdict_words


def summary(record: Record, headline: Headline) -> Iterator[Block]:
    spec, metrics = record.spec, headline.metrics
    yield [definition.heading(record.name, spec, metrics, headline.people)]

    verdict = verdict_words(headline.verdicts)
    if verdict.warning:
        yield [verdict.warning]
    yield from ([finding.text] for finding in verdict.findings + verdict.breakdowns)
    yield verdict.notes

    yield from _raw_figures(headline, spec)
    yield from _comparators(headline, spec)

    explained = [[m.key, m.value, m.meaning] for m in findings.five_metrics(metrics, spec.outcome, rates.counted(spec))]
    yield Table([["metric", "value", "meaning"], *explained], 78)
    caveats = findings.caveats(metrics, spec.outcome)
    if spec.where:
        # That count lacks the rows that fail a condition. The table of steps has both.
        caveats.remove(findings.left_out(metrics))
    yield [*findings.leads(metrics), *caveats]
    yield [findings.situation_summary(row) for row in headline.situation]
    if headline.worse_off:
        yield [amounts.worse_off(headline.worse_off, spec.outcome), amounts.ALL_ABSENT]
    if spec.where or metrics["excluded"]:
        yield Table(funnel.step_table(headline.funnel, spec), 70)
        yield funnel.exclusions(headline.funnel)


def _raw_figures(headline: Headline, spec: Spec) -> Iterator[Block]:
    if not headline.groups:
        return
    if spec.outcome.is_amount:
        table, note = amounts.amount_table(headline.groups, rates.counted(spec)), amounts.amount_note(spec.outcome)
    else:
        table, note = rates.rate_table(headline.groups, spec), rates.rate_note(headline.groups, spec.outcome)
    yield Table(table, 44)
    yield [" ".join([note, *rates.weighting(spec), *rates.cuts(headline.groups)])]


def _comparators(headline: Headline, spec: Spec) -> Iterator[Block]:
    listed = []
    for _, of_column in groupby(headline.comparators, lambda row: row["attribute"]):
        rows = list(of_column)
        listed += [row for place, row in enumerate(rows) if place < MOST_GROUPS or row["is_reference"]]
    if not listed:
        return
    rest = len(headline.comparators) - len(listed)
    cut = [f"The table comparator_summary has {plural(rest, 'more group')}."] if rest else []
    yield Table(comparators.share_table(listed, spec.outcome), 44)
    yield [" ".join([comparators.meaning(spec.outcome, bool(spec.protected)), comparators.PAIR_LIMITS, *cut])]
