"""The value labels of Stata and SPSS: which codes are names, and which are numbers with a remark on them."""

import re
from collections import Counter
from collections.abc import Set
from itertools import pairwise
from typing import Any

from ..columns import fold_name
from ..compiler.model import number_columns
from ..spec import Bounds, Label, Spec
from ..spec.values import as_list, label_key

# What surveys and registers write, in lower case, where there is no answer.
NO_ANSWER = (
    r"(?P<subject>.* )?not (available|applicable|provided|stated|known|reported|specified|disclosed|given|recorded)\b.*"
    r"|unknown|unk|missing|undisclosed|unspecified|no (answer|response|data)|(prefer|declined?|do not wish).*|refused"
    r"|n/a|niu\b.*|not in universe|inap\b.*|inapplicable|(do not|don.t) know"
)
# The usual codes for no answer, apart from negative ones.
_USUAL_CODE = r"9+[6-9]|77+|88+"
# As in "99. Refused" or "[99] Refused".
_CODE_IN_FRONT = r"^[\[(]?-?\d+[.:=)\]](?!\d)\s*"


def labels_in_use(labels: dict[Any, str], present: Set[Any]) -> dict[Any, str]:
    """In the order of their codes; none if no value has one. Codes that share a label stay apart."""
    # Stata's labelled missing values, such as .a, have letters for codes.
    is_text = any(isinstance(value, str) for value in present)
    labels = {code: text for code, text in labels.items() if isinstance(code, str) == is_text and text.strip()}
    if present.isdisjoint(labels):
        return {}
    uses = Counter(labels.values())
    return {code: text if uses[text] == 1 else f"{text} ({_spelled(code)})" for code, text in sorted(labels.items())}


def codes_that_are_numbers(name: str, labels: dict[Any, str], present: Set[Any], spec: Spec | None) -> list[Any]:
    """In a column of quantities, 80 for "80 or older" is one of them, and 99 for "Refused" is not."""
    if any(isinstance(value, str) for value in present):
        return []
    plain = sorted(present - set(labels))
    words = {code: re.sub(_CODE_IN_FRONT, "", text).lower() for code, text in labels.items() if code in present}
    answers = [code for code, text in words.items() if _is_answer(code, text, plain)]
    # A few codes that someone forgot to label do not make a category a quantity.
    if len(plain) <= len(answers) and not (spec and _is_read_as_number(spec, name)):
        return []
    step = max((high - low for low, high in pairwise(plain)), default=1)
    # However far from the rest, 0 for "No bonus" is an amount.
    numbers = {
        code
        for code in answers
        if code == 0 or _states(words[code], code) or (plain and plain[0] - step <= code <= plain[-1] + step)
    }
    # Keep the label if the spec names it, and the code if the spec names that.
    named = set(map(label_key, _values_named(spec, name))) if spec else set()
    return [
        code for code in words if label_key(labels[code]) not in named and (code in numbers or _spelled(code) in named)
    ]


def _is_answer(code: float, text: str, plain: list[float]) -> bool:
    if re.fullmatch(NO_ANSWER, text) or code < 0 <= min(plain, default=0):
        return False
    return _states(text, code) or not re.fullmatch(_USUAL_CODE, _spelled(code))


def _states(text: str, code: float) -> bool:
    return _spelled(code) in re.findall(r"\d+(?:\.\d+)?", text.replace(",", ""))


def _spelled(code: Any) -> str:
    return code if isinstance(code, str) else str(code).removesuffix(".0")


def _is_read_as_number(spec: Spec, name: str) -> bool:
    banded = [column for column, protected in spec.protected.items() if protected.edges]
    bounded = [column for column, rule in spec.where.items() if isinstance(rule, Bounds)]
    return fold_name(name) in map(fold_name, [*number_columns(spec), *banded, *bounded])


def _values_named(spec: Spec, name: str) -> list[Label]:
    listed = [(name, spec.missing_values)]
    listed += [(rule.column, [*rule.positives, *rule.negatives]) for rule in (spec.outcome, spec.truth) if rule]
    listed += [(column, as_list(rule)) for column, rule in spec.where.items() if not isinstance(rule, Bounds)]
    for column, attribute in (spec.attributes or {}).items():
        listed.append((column, [*attribute.missing_values, *attribute.read_as, *(attribute.order or ())]))
    for column, protected in spec.protected.items():
        grouped = [label for labels in protected.groups.values() for label in labels]
        listed.append((column, [*protected.missing_values, *protected.unknown, *protected.privileged, *grouped]))
    return [label for column, labels in listed if fold_name(column) == fold_name(name) for label in labels]
