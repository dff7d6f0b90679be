"""The core's messages name a spec's keys and the command's flags. Here they get the form's words, and a field."""

import re

from ..forms import Form
from .fields import Columns

# What the values leave open about reading a file: each field, the words that show it, and how it is asked.
_QUESTIONS = {
    "decimal": ("could be decimals or thousands", "Which is the decimal mark?"),
    "date_order": ("either the day or the month could come first", "Which comes first?"),
    "first_year": ("years of two digits", "What is the earliest year that they could be?"),
    "sheet": ("several (?:sheets|tables): ", "Which one is it?"),
}
_FIELDS = {
    "^The id column|^id: |needs an id column": "id",
    "^The person column|^person: ": "person",
    "^The column of weights|^sample_weight: ": "sample_weight",
    r"^derived\.|^The formula of ": "derived",
    "^k = ": "k",
    "^name: ": "name",
    'missing = "error"': "missing",
    "^Situation testing": "situation",
    "^(Every|No) (outcome|amount) ": "outcome",
    "^within: ": "within",
    "^by: ": "by",
}
_SENTENCES = {
    r"^Expected (?:int|float) <= (\S+?)(?:\.0)? \(found.*": r"Give a number of at most \1.",
    r"^Expected (?:int|float) >= (\S+?)(?:\.0)? \(found.*": r"Give a number of at least \1.",
    r"^Expected int, got float.*": "Give a whole number.",
    r"^Expected array of length <= (\d+).*": r"List at most \1.",
    r"^(?:name|id|person|sample_weight|attributes|within|by|where|protected|outcome|truth): |^derived\.": "",
    r"^The sample_weight column": "The column of weights",
    r"remove sample_weight\b": "choose none",
    r"^range must be \[low, high\].*": "The low end must come first, and be below the high end.",
    r"^give at least one a weight above 0.*": "Give at least one column a weight above 0.",
    r"^better needs an order.*": "Bands have a better end only if nearer bands are more alike. Tick that.",
    r"^a nominal's levels.*": "Categories are the same or not, so this can only be 0.",
    r"^an ordinal's tolerance": "For ordered levels, this",
    r"^at_least must be less than below": "The lower end must be less than the upper end",
    r"Give a number with no quotes, or a percentage like \"10%\"": "Give a number, or a percentage like 10%",
    r"(one person|the weights)\. Remove it there\.$": r"\1. Choose another column.",
    r"Remove it there\.$": "Untick it.",
    r'^The spec says missing = "error", and there': "Missing values are set to stop the run, and there",
    r'Set missing to "compare" or "drop"': "Compare them instead, or leave those rows out",
    r'list it as in missing_values = \["inf"\]': "list inf in missing_values",
    r"For a cut-off, put at_least or below.*": "It may have a cut-off, or be an amount.",
    r"Remove any that is not a refusal": "Untick any that is not a refusal",
    r"\bAs a nominal\b": "As a category",
    r"Name the column of decisions or amounts, with --outcome": "Choose the column of decisions",
    r"List the unfavourable ones under negative": "Tick the unfavourable ones as negative",
    r"write a spec that lists its \[attributes\]": "tick the columns below",
    r"^negative lists": "The negative values include",
    r"^unknown lists": "The unknown values include",
    r"^groups lists": "The merged groups include",
    r"\bhas edges\b": "is cut into bands",
    r"in its missing_values, unknown or groups": "as missing or unknown, or merge them into a group",
    r"\bprivileged value\b": "reference group",
    r"declare (?:the column|it) nominal(?: or ordinal)?": "make it a category",
    r"Declare it nominal or ordinal": "Make it a category, or ordered levels",
}
_KEYS = {
    r"\bmissing_values\b": "“Values that mean missing”",
    r"\bread_as\b": "“Texts that stand for numbers”",
    r"\bprivileged\b": "the reference group",
    r"\[attributes\]": "“Who counts as similar”",
    r"\[protected\]": "“Protected groups”",
    r"\bgroups\.(?=\S)": "the group ",
    r"`within`": "“Compare only people with the same”",
    r"\[where\]": "“Audit only some of the rows”",
    r"--header-row\b": "the header row",
}


def in_the_forms_words(message: str) -> str:
    if field := question_in(message):
        cause = re.split(r"(?<=\.) (?:Say|They are read|Give|Pick|Choose) ", message)[0]
        return f"{cause} {_QUESTIONS[field][1]}"
    for pattern, replacement in _SENTENCES.items():
        message = re.sub(pattern, replacement, message)
    # What stands in quotes is the user's own text.
    parts = re.split(r"((?<!\w)'[^']*')", message)
    for pattern, replacement in _KEYS.items():
        parts[::2] = [re.sub(pattern, replacement, part) for part in parts[::2]]
    message = "".join(parts)
    # The name of a file or a key keeps its case.
    return message[:1].upper() + message[1:] if re.match(r"[a-z]+ (?!=)", message) else message


def question_in(message: str) -> str | None:
    return next((field for field, (sign, _) in _QUESTIONS.items() if re.search(sign, message)), None)


def column_in(message: str, columns: Columns) -> int | None:
    """The place of the column that a message names first."""
    for place, column in columns:
        if message.startswith(f"derived.{column.name}: "):
            return place
    named = [(message.find(repr(column.name)), place) for place, column in columns if repr(column.name) in message]
    if titled := re.search(r"[Cc]olumn (?=['\"])|never occurs in ", message):
        named = [(start, place) for start, place in named if start >= titled.end()] or named
    return min(named)[1] if named else None


def field_of(message: str, form: Form, columns: Columns) -> str:
    """Where a message about the rows belongs. Empty if it is about no one field."""
    if field := question_in(message) or next((f for sign, f in _FIELDS.items() if re.search(sign, message)), None):
        return field
    if (place := column_in(message, columns)) is None:
        return ""
    is_attribute, is_protected = bool(form.get(f"use_{place}")), str(place) in form.all("protected")
    if is_attribute and "not in its order" in message:
        return f"order_{place}"
    if is_protected and (not is_attribute or re.search("privileged|reference group", message)):
        return f"reference_{place}"
    if is_attribute:
        return f"use_{place}"
    for section in ("outcome", "truth", "person", "sample_weight"):
        if form.get(section) == columns[place].name:
            return section
    if str(place) in form.all("where"):
        return f"where_values_{place}"
    return "derived" if columns[place].name in form.get("derived") else ""
