"""Advice on the words in a column: those among numbers, bands, and groups that are not known."""

import re
from collections.abc import Iterator

from ..columns import Column
from ..compiler.headers import characteristic, holds, is_seldom_lawful
from ..problems import Problem
from ..sources.value_labels import NO_ANSWER
from ..spec.values import label_key
from .advice import Advice
from .bands import band_of, follow_each_other, middles
from .sketch import Sketch
from .table import Value, counted

# With more kinds of word than this, a column is text.
MOST_WORDS = 12
_NOT_KNOWN = rf"{NO_ANSWER}|tbd|tbc|pending|n\.?[adk]\.?|\.+|#.*"
_NO_NUMBER = rf"{_NOT_KNOWN}|exempt|none|nil|[-–—.*_]+"
# In "Race not available" the first word names the question. In "Black - not specified" it names a group.
_QUESTION = r"((information|data|answer|race|ethnicity|sex|gender|age|religion|disability) )?"


def about_words(sketch: Sketch, column: Column) -> Iterator[Advice]:
    outcome = sketch.plain["outcome"]
    if column.name == outcome["column"] and "positive" not in outcome and column.kind == "text":
        yield from _about_outcome(sketch, column)
    elif column.name in sketch.attributes:
        yield from _about_attribute(sketch, column)


def _about_attribute(sketch: Sketch, column: Column) -> Iterator[Advice]:
    table, own = sketch.table, sketch.attributes[column.name]
    found, is_numeric = table.contents[column.name], own["type"] == "numeric"
    if column.kind != "text" or not found.with_digits or any(map(found.fits, found.fitting)):
        return
    if column.name in table.source.categories or (holds(column.name) and not is_numeric):
        return
    listed = [*sketch.plain.get("missing_values", ()), *own.get("missing_values", ()), *own.get("read_as", ())]
    words = [word for word in table.words(column) if label_key(word.text) not in map(label_key, listed)]
    bands = {word.text: band for word in words if (band := band_of(word.text))}
    others = [word for word in words if word.text not in bands]
    odd = [word for word in others if not re.fullmatch(_NO_NUMBER, word.text.lower())]
    numbers = [value for value in table.values(column) if value.is_number]
    # In a column of bands, a number such as 8888 can only be a code.
    codes = [value for value in numbers if re.fullmatch(r"(\d)\1{3,}", value.text)]

    if len(bands) >= 3 and numbers == codes and not odd:
        if follow_each_other([bands[text] for text in middles(bands)]):
            keys = {"type": "ordinal", "order": list(middles(bands))}
            yield Advice(column.name, "order", Problem("bands_in_order", column=column.name), keys)
            if others or codes:
                yield _missing(column, others + codes, "words_among_bands")
        return
    has_amounts = (len(numbers) >= 3 and not odd) or (len(numbers) >= 10 and len(odd) <= 3)
    if len(others) > MOST_WORDS or not (is_numeric or has_amounts):
        if is_numeric:
            cause = Problem("numbers_and_text", column=column.name, counted=counted(others))
            yield Advice(column.name, "missing_values", cause, {"type": "nominal"}, leaves_out=True)
        return
    if bands:
        cause = Problem("bands_among_numbers", column=column.name)
        yield Advice(column.name, "read_as", cause, {"type": "numeric", "read_as": middles(bands)})
    if others:
        yield _missing(column, others, "words_among_numbers", type="numeric")


def _missing(column: Column, values: list[Value], code: str, **keys: str) -> Advice:
    cause = Problem(code, column=column.name, counted=counted(values))
    return Advice(column.name, "missing_values", cause, {**keys, "missing_values": [v.label for v in values]})


def _about_outcome(sketch: Sketch, column: Column) -> Iterator[Advice]:
    """A dash or "None" may be an amount of 0, and to call that missing would leave out just those who got nothing."""
    words = sketch.table.without(sketch.plain.get("missing_values", [])).words(column)
    if len(words) > MOST_WORDS:
        return
    if unknown := [word for word in words if re.fullmatch(_NOT_KNOWN, word.text.lower())]:
        cause = Problem("unknown_amounts", column=column.name, counted=counted(unknown))
        yield Advice(column.name, "missing_values", cause, {"missing_values": [w.label for w in unknown]}, "outcome")
    if others := [word for word in words if word not in unknown]:
        sketch.unexplained = [word.label for word in others]
        cause = Problem("unexplained_amounts", column=column.name, counted=counted(others))
        yield Advice(column.name, "missing_values", cause, {}, "outcome", applied=False)


def about_groups(sketch: Sketch, column: Column) -> Iterator[Advice]:
    name = column.name
    if sketch.plain["protected"].get(name) == {}:
        values = sketch.table.without(sketch.plain.get("missing_values", [])).values(column)
        unknown = [value for value in values if _names_no_group(value)]
        if unknown and len(values) - len(unknown) >= 2:
            cause = Problem("no_group_named", column=name, counted=counted(unknown))
            yield Advice(name, "unknown", cause, {"unknown": [value.label for value in unknown]}, "protected")
    if name in sketch.attributes and (topic := characteristic(name)) and not is_seldom_lawful(name):
        yield Advice(name, "protected", Problem("often_protected", column=name, topic=topic), applied=False)


def _names_no_group(value: Value) -> bool:
    found = re.fullmatch(NO_ANSWER, value.text.lower())
    return bool(found and re.fullmatch(_QUESTION, found["subject"] or ""))
