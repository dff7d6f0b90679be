"""Validate a spec, reporting all of its problems at once."""

import datetime as dt
import os
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec

from ..errors import AuditError, suggestion
from .types import MAX_ATTRIBUTES, MAX_PROTECTED, Attribute, Outcome, Protected, Spec

SpecLike = Spec | Mapping[str, Any] | str | os.PathLike[str]

# With the longest suffix, a name still fits PostgreSQL's 63 bytes.
MAX_NAME_BYTES = 40
_SECTIONS = ("outcome", "truth", "attributes", "protected")
_KEY_OWNERS = {"range": "numeric", "order": "ordinal", "edges": "binned", "ordered": "binned"}
_EXAMPLES = {"ordinal": 'order = ["low", "high"]', "binned": "edges = [18, 65]"}


def load_spec(spec: SpecLike, **overrides: Any) -> Spec:
    """A checked spec from a TOML file, a dict or a `Spec`. Overrides that are not None replace its keys."""
    draft = draft_spec(spec, **overrides)
    if draft.problems:
        raise AuditError(*draft.problems)
    return draft.spec()


def draft_spec(spec: SpecLike, **overrides: Any) -> "Draft":
    if isinstance(spec, str | os.PathLike):
        spec = _read_toml(Path(spec))
    elif isinstance(spec, Spec):
        spec = msgspec.structs.asdict(spec)
    elif not isinstance(spec, Mapping):
        raise AuditError(f"A spec is a TOML file's path, a dict or a Spec, not {type(spec).__name__}.")
    return Draft({**spec, **{key: value for key, value in overrides.items() if value is not None}})


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise AuditError(f"Cannot read the spec {path}: {error.strerror}. `icx-sql init` writes one.") from None
    except UnicodeDecodeError:
        raise AuditError(f"The spec {path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise AuditError(f"The spec {path} is not valid TOML: {error}.") from None


class Draft:
    """What could be understood of a spec, and what could not."""

    def __init__(self, raw: Mapping[str, Any]) -> None:
        self.problems: list[str] = []
        self._values = self._fields(Spec, raw, "")
        for section in ("outcome", "truth"):
            if raw.get(section) is not None:
                self._values[section] = self._struct(Outcome, raw[section], section)
        if raw.get("attributes") is not None:
            self._values["attributes"] = self._section(raw["attributes"], "attributes", self._attribute)
        if raw.get("protected") is not None:
            self._values["protected"] = self._section(raw["protected"], "protected", self._protected)
        self.problems.extend(self._whole_spec_problems())

    def spec(self) -> Spec:
        return Spec(**self._values)

    def named_columns(self) -> Iterator[tuple[str, str]]:
        """Each column that the spec names, after the key that names it."""
        values = self._values
        if values.get("id") is not None:
            yield "id", values["id"]
        for section in ("outcome", "truth"):
            if values.get(section):
                yield section, values[section].column
        for section in ("within", "attributes", "protected"):
            yield from ((section, column) for column in values.get(section) or ())

    def _fields(self, kind: type[msgspec.Struct], raw: Mapping[str, Any], path: str) -> dict[str, Any]:
        """msgspec stops at its first error, so each key is converted by itself."""
        fields = {field.name: field for field in msgspec.structs.fields(kind)}
        values = {}
        for name, field in fields.items():
            if field.required and raw.get(name) is None:
                self.problems.append(f"{path}{name} is missing from the spec.")
        for key, value in raw.items():
            if key not in fields:
                self.problems.append(f"Unknown key {path}{key}. {suggestion(str(key), fields)}")
            elif value is not None and not (kind is Spec and key in _SECTIONS):
                try:
                    values[key] = msgspec.convert(_plain(value, key in ("range", "edges")), fields[key].type)
                except (ValueError, OverflowError, RecursionError) as error:
                    self.problems.append(f"{path}{key}: {_explain(error, value, fields[key].type)}")
        return values

    def _struct(self, kind: type[msgspec.Struct], raw: Any, path: str) -> Any:
        if isinstance(raw, kind):
            raw = msgspec.structs.asdict(raw)
        if not isinstance(raw, Mapping):
            self.problems.append(f"{path} must be a table with the keys {', '.join(kind.__struct_fields__)}.")
            return None
        before = len(self.problems)
        values = self._fields(kind, raw, f"{path}.")
        return kind(**values) if len(self.problems) == before else None

    def _section(self, raw: Any, path: str, convert: Any) -> dict[str, Any]:
        if not isinstance(raw, Mapping):
            self.problems.append(f"{path} must be a table with one key for each column.")
            return {}
        return {str(column): convert(value, f"{path}.{column}") for column, value in raw.items()}

    def _protected(self, raw: Any, path: str) -> Any:
        if isinstance(raw, Mapping) and isinstance(raw.get("privileged"), str | int | float):
            raw = {**raw, "privileged": [raw["privileged"]]}
        return self._struct(Protected, raw, path)

    def _attribute(self, raw: Any, path: str) -> Any:
        attribute = self._struct(Attribute, {"type": raw} if isinstance(raw, str) else raw, path)
        if attribute:
            self.problems.extend(f"{path}: {problem}" for problem in _attribute_problems(attribute))
        return attribute

    def _whole_spec_problems(self) -> Iterator[str]:
        name = self._values.get("name", "audit")
        if not re.fullmatch(r"\w[\w-]*", name) or len(name.encode()) > MAX_NAME_BYTES:
            yield (
                f"name: {name!r} cannot be an audit's name. "
                f"Use up to {MAX_NAME_BYTES} letters, digits, underscores and hyphens, with no spaces."
            )
        if (protected := len(self._values.get("protected") or ())) > MAX_PROTECTED:
            yield f"The spec has {protected:,} protected columns; the limit is {MAX_PROTECTED}. Remove some."
        attributes = self._values.get("attributes")
        if attributes is None:
            return
        if len(attributes) > MAX_ATTRIBUTES:
            yield f"The spec has {len(attributes):,} attributes; the limit is {MAX_ATTRIBUTES}. Remove some."
        if all(attribute and attribute.weight == 0 for attribute in attributes.values()):
            yield "attributes: give at least one a weight above 0, or remove the section to infer them."


def _attribute_problems(attribute: Attribute) -> Iterator[str]:
    for key, owner in _KEY_OWNERS.items():
        if getattr(attribute, key) and attribute.type != owner:
            yield f"{key} belongs to the type {owner!r}, not {attribute.type!r}. Remove it or change the type."
    if attribute.type in _EXAMPLES and not (attribute.order or attribute.edges):
        yield f"the type {attribute.type!r} needs a list such as {_EXAMPLES[attribute.type]}."
    if attribute.range and attribute.range[0] >= attribute.range[1]:
        yield "range must be [low, high], with low below high."
    if any(left >= right for left, right in pairwise(attribute.edges or ())):
        yield "edges must rise, with no repeats."
    levels = [unicodedata.normalize("NFC", str(level)).strip().casefold() for level in attribute.order or ()]
    if len(set(levels)) < len(levels) or "" in levels:
        yield "order must list each level once, with no blank one. Case and outer spaces are ignored."


def _plain(value: Any, dates_as_numbers: bool) -> Any:
    """Python's and NumPy's containers and scalars as msgspec expects them."""
    if isinstance(value, list | tuple):
        return [_plain(item, dates_as_numbers) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist(), dates_as_numbers)
    if isinstance(value, dt.date):
        if not dates_as_numbers:
            return str(value)
        moment = value if isinstance(value, dt.datetime) else dt.datetime.combine(value, dt.time())
        return moment.replace(tzinfo=moment.tzinfo or dt.UTC).timestamp()
    if isinstance(value, str) and b"\0" in value.encode():
        raise ValueError("Expected text with no NUL character")
    return value


def _explain(error: Exception, value: Any, expected: Any) -> str:
    if get_origin(expected) is Literal:
        return f"{value!r} is not allowed. {suggestion(str(value), get_args(expected))}"
    reason = str(error).replace("`", "").replace(" | null", "").replace("$", "item ")
    return f"{reason}." if isinstance(error, RecursionError) else f"{reason} (found {value!r:.60})."
