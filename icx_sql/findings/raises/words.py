"""A plan of raises in words and small tables, for a terminal and for the site."""

from collections.abc import Iterator

from ...engines import Row
from ...grammar import plural
from ...presentation import outcomes
from ...presentation.formatting import counted, listing, percent, to_a_tenth
from ...presentation.layout import Block, Table
from ..gaps.verdicts import UNTESTED, Verdicts, standing
from ..gaps.words import group_name, people_or_rows
from .plan import Plan

LEGAL_REVIEW = "Have a lawyer review the plan before anyone is paid."
BY_GROUP = "Raising one group alone can itself be unlawful."
# A plan that closes this share of the gaps closes them, but for the cents that were rounded away.
ALL_CLOSED = 0.999
MOST_PLACES = 20
IMPLAUSIBLE_RAISE = 0.5


def sentences(plan: Plan) -> list[str]:
    """The cost, and what it buys."""
    money, terms = plan.verdicts.unit.amount, plan.terms
    if not plan.full.places:
        return [f"No raises are proposed, because {_why_none(plan.verdicts)}."]
    who = people_or_rows(int(plan.total("people")), plan.verdicts)
    if len(plan.places) == 1 and (place := plan.places[0]["place"]):
        who += f" in {place}"
    found = [f"The plan costs {money(plan.total('cost'))}. It raises {plan.verdicts.outcome.column} for {who}"]
    if largest := max((place["largest"] or 0 for place in plan.places), default=0):
        found[0] += f", by {percent(largest)} at most"
    found[0] += ", and closes every gap that it is for." if _closed(plan) >= ALL_CLOSED else "."
    if largest > IMPLAUSIBLE_RAISE:
        found.append("Check the first rows: pay that is so far behind may be a mistake in the file.")
    if terms.blind:
        found.append("Where a gap lies, it lifts people of any group to the better-paid group's level.")
    if _closed(plan) < ALL_CLOSED:
        found.append(f"That closes {_share(plan)} of the gap, and {percent(1 - _closed(plan), 0)} remains.")
        found += _what_would_close_it(plan)
    return found


def _why_none(verdicts: Verdicts) -> str:
    found = set(map(standing, verdicts.gaps + verdicts.gaps_by))
    if "worse" in found:
        return "the gap comes from who works in which category, and lies within none"
    if "better" in found:
        return "only the reference group is paid less. To plan raises for it, audit again with no privileged group"
    if found <= set(UNTESTED):
        return "no group could be compared with similar people"
    return "no group was found to fare worse than similar people"


def _what_would_close_it(plan: Plan) -> Iterator[str]:
    money, unlimited = plan.verdicts.unit.amount, plan.without_budget
    if _closed(unlimited) >= ALL_CLOSED:
        yield f"Closing all of it takes a budget of {money(unlimited.total('cost'))}."
        return
    limits = " and ".join(["no cap"] * (plan.terms.cap is not None) + ["raises by group"] * plan.terms.blind)
    yield f"No budget closes more than {_share(unlimited)}."
    yield f"With {limits}, {money(plan.full.total('cost'))} closes all of it."


def _closed(plan: Plan) -> float:
    return min(plan.total("closes") / plan.full.total("closes"), 1.0)


def _share(plan: Plan) -> str:
    return percent(1.0 if _closed(plan) >= ALL_CLOSED else _closed(plan), 0)


def caution(plan: Plan) -> str:
    return LEGAL_REVIEW if plan.terms.blind else f"{LEGAL_REVIEW} {BY_GROUP}"


def places_table(plan: Plan) -> Table | None:
    """Where the money goes, if that is more than one place."""
    if len(plan.places) < 2:
        return None
    spec, money = plan.record.spec, plan.verdicts.unit.amount
    shown, rest = plan.places[:MOST_PLACES], plan.places[MOST_PLACES:]
    if rest:
        shown.append({"place": f"{len(rest):,} more"} | {n: sum(row[n] for row in rest) for n in ("people", "cost")})
    heading = [(spec.pay and spec.pay.category) or spec.by[0], f"{counted(spec).capitalize()} raised", "Cost"]
    return Table([heading, *([row["place"], f"{row['people']:,}", money(row["cost"])] for row in shown)])


def budgets_table(plan: Plan) -> Table:
    money = plan.verdicts.unit.amount
    rows = [[money(own.terms.budget or 0), f"{own.total('people'):,.0f}", _share(own)] for own in plan.smaller()]
    return Table([["A smaller budget", f"{counted(plan.record.spec).capitalize()} raised", "Gap closed"], *rows])


def what_remains(gaps: list[Row]) -> str:
    """`gaps` are as `Raises.gaps`."""
    worse = [row for row in gaps if row["worse_off_after"] is not None]
    left = sum(row["worse_off_after"] == row["worse_off"] for row in worse)
    found = f"a group still fares worse in {plural(left, 'gap')} below" if left else "no group fares worse"
    if len(worse) > left:
        found = found if left else "those gaps are gone"
        found += f". In {plural(len(worse) - left, 'gap')} below, a group now fares worse that did not before"
    if ahead := sum(row["verdict_after"] == "better" and row["worse_off_after"] is None for row in gaps):
        found += f". The reference group, which a plan does not raise, is paid less in {plural(ahead, 'gap')} below"
    return f"The raised pay was audited again, and {found}."


def left_to_file(before: list[Row], after: list[Row]) -> str:
    """From rows of `N_statutory`."""
    totals = [row for row in before + after if (row["category"], row["component"]) == (None, "total")]
    gaps = [to_a_tenth(row["mean_pay_gap"]) for row in totals]
    names = sorted(row["category"] for row in after if row["needs_assessment"])
    assessed = f"It would leave these to assess: {listing(names, MOST_PLACES)}." if names else ""
    return f"The gender pay gap to be filed would go from {gaps[0]} to {gaps[1]}. {assessed}".strip()


def gaps_table(gaps: list[Row], verdicts: Verdicts) -> Table:
    """Each gap that leaves a group worse off, before or after, or that is then `better`."""

    def cell(row: Row, when: str = "") -> str:
        gap, verdict, worse_off = (row[key + when] for key in ("gap", "verdict", "worse_off"))
        if worse_off not in (None, row["value"]):
            verdict = f"worse for {verdicts.shown(row['attribute'], worse_off)}"
        return verdict if verdict in UNTESTED else f"{outcomes.signed(gap, verdicts.outcome)}, {verdict}"

    rows = [
        [_named(row, verdicts), cell(row), cell(row, "_after")]
        for row in gaps
        if row["worse_off"] or row["worse_off_after"] or row["verdict_after"] == "better"
    ]
    return Table([["Gap among similar people", "Before", "After"], *rows], 52)


def _named(row: Row, verdicts: Verdicts) -> str:
    return group_name(verdicts.labelled({key: value for key, value in row.items() if value is not None}))


def summary(plan: Plan, gaps: list[Row], filing: str) -> list[Block]:
    if not plan.places:
        return [[" ".join(sentences(plan))]]
    return [
        [" ".join([*sentences(plan), what_remains(gaps), filing]).strip()],
        gaps_table(gaps, plan.verdicts),
        places_table(plan) or [],
        budgets_table(plan),
        [caution(plan)],
    ]
