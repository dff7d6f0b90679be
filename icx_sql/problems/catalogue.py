"""The messages, by code, from all the TOML files in this folder.

An entry is a few lines of `code.part = "text"`. Its first part is the message, under the name of its kind:

    error, warning, notice    A message of that severity.
    mistake                   An error in a spec. Away from the form, its key's path is put in front.
    phrase                    Part of another message, to which it is given as a value or as the `fix`.

These may follow:

    fix                       What to do. It follows the message.
    form_fix, command_fix     That front end's own fix.
    form                      The form's own text, in place of both the message and the fix.
    key                       The spec's key that it is about, with `*` for its column: "attributes.*.order".

A text has these placeholders:

    {sheet}  {sheet!r}  {size:,}  {text!r:.60}    A value, as for `str.format`. `column` and `path` are always known.
    {names}  {names!r:and}                        A list, with commas or with a word between its items.
    {rows:row|rows}                               A count, and its noun.
    {known:near sheet}                            "Did you mean …?": the item of `known` that is most like `sheet`.
    {key:attributes.range}  {key:missing=drop}    A key of the spec, by its path, and perhaps a value for it.
    {section:where}                               A section of the spec.
    {option:header_row}  {option:decimal=,}       A flag of the command, which is a keyword in Python.
    {command:init}                                A command, which is a function in Python.
"""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import NamedTuple

SETTINGS = ("key", "section", "option", "command")
_SEVERITIES = {"error": "error", "mistake": "error", "warning": "warning", "notice": "notice", "phrase": "notice"}


class Entry(NamedTuple):
    kind: str
    key: tuple[str, ...]
    # By the name of the part.
    texts: dict[str, str]

    @property
    def severity(self) -> str:
        return _SEVERITIES[self.kind]

    @property
    def value_names(self) -> set[str]:
        """The values that a problem with this code must have."""
        return {name for text in self.texts.values() for name in _value_names(text)} - {"path"}

    def template(self, front_end: str, has_own_fix: bool) -> str:
        fix = "{fix}" if has_own_fix else self.texts.get(f"{front_end}_fix", self.texts.get("fix", ""))
        return self.texts.get(front_end) or f"{self.texts[self.kind]} {fix}".strip()


@cache
def catalogue() -> dict[str, Entry]:
    entries = {}
    for file in files(__package__).iterdir():
        if file.name.endswith(".toml"):
            for code, parts in tomllib.loads(file.read_text(encoding="utf-8")).items():
                key = tuple(parts.pop("key").split(".")) if "key" in parts else ()
                # A long text runs over several lines.
                texts = {name: " ".join(text.split()) for name, text in parts.items()}
                entries[code] = Entry(next(iter(parts)), key, texts)
    return entries


def _value_names(text: str) -> Iterator[str]:
    for _, name, form, _ in Formatter().parse(text):
        if name and name not in SETTINGS:
            yield name
        if form:
            yield from [form.removeprefix("near ")] if form.startswith("near ") else _value_names(form)
