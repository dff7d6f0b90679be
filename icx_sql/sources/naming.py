"""Find the columns that a spec names among a source's."""

from msgspec.structs import replace as changed

from ..columns import fold_name
from ..errors import suggestion
from ..spec import Spec
from ..spec.loading import Draft
from ..spec.problems import Problem, SpecError
from ..spec.types import COLUMN_KEYS
from .source import Source


def with_source_names(draft: Draft, source: Source) -> Spec:
    """The spec with each column spelled as the source spells it."""
    names = [column.name for column in source.columns]
    problems, found, used = list(draft.problems), {}, set()

    def refuse(key: str, name: str, reason: str) -> None:
        below = dict.fromkeys((*COLUMN_KEYS, "within", "by"), ()) | dict.fromkeys(("outcome", "truth"), ("column",))
        problems.append(Problem((key, *below.get(key, (name,))), reason, f"{key}: {reason}"))

    for key, name in draft.named_columns():
        alike = [name] if name in names else [n for n in names if fold_name(n) == fold_name(name)]
        if not alike:
            refuse(key, name, f"the source has no column {name!r}. {suggestion(name, names)}")
        elif len(alike) > 1 or alike[0] in source.repeated:
            refuse(key, name, f"the source has more than one column named {name!r}. Rename all but one.")
        elif (key, alike[0]) in used:
            refuse(key, name, f"the column {alike[0]!r} is listed twice. Remove one.")
        else:
            found[name] = alike[0]
            used.add((key, alike[0]))
    if source.header_place and not found and len(problems) > len(draft.problems):
        problems.append(Problem((), f"If {source.header_place} is not the header, set --header-row."))
    outcome = next((name for key, name in used if key == "outcome"), "")
    for key in ("attributes", "within", "by"):
        if (key, outcome) in used:
            so = "a gap cannot be broken down by it" if key == "by" else "it cannot also say who is similar"
            refuse(key, outcome, f"{outcome!r} is the outcome, so {so}. Remove it there.")
    if problems:
        raise SpecError(*problems)

    spec = draft.spec()
    return changed(
        spec,
        **{key: found[name] for key in COLUMN_KEYS if (name := getattr(spec, key)) is not None},
        outcome=changed(spec.outcome, column=found[spec.outcome.column]),
        truth=spec.truth and changed(spec.truth, column=found[spec.truth.column]),
        where={found[name]: value for name, value in spec.where.items()},
        within=[found[name] for name in spec.within],
        by=[found[name] for name in spec.by],
        attributes=spec.attributes and {found[name]: value for name, value in spec.attributes.items()},
        protected={found[name]: value for name, value in spec.protected.items()},
    )
