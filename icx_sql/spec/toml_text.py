"""Write a spec as TOML, one line for each column."""

from collections.abc import Mapping
from typing import Any

import msgspec
import tomli_w


def spec_toml(spec: Mapping[str, Any], comments: Mapping[str, str] | None = None) -> str:
    """Each of `comments` goes above its key, such as "attributes.age", or below a section, as "after attributes"."""

    def remark(path: str) -> list[str]:
        text = (comments or {}).get(path, "")
        return ["# " + "".join(filter(str.isprintable, line)) for line in text.splitlines()]

    lines = remark("")
    for key, value in spec.items():
        if not isinstance(value, Mapping):
            lines += [*remark(key), toml_line(key, value)]
    for section, table in spec.items():
        if isinstance(table, Mapping):
            lines += ["", *remark(section), f"[{section}]"]
            for key, value in table.items():
                only_type = section == "attributes" and list(value) == ["type"]
                lines += [*remark(f"{section}.{key}"), toml_line(key, value["type"] if only_type else value)]
            lines += remark(f"after {section}")
    return "\n".join(lines) + "\n"


def toml_line(key: str, value: Any) -> str:
    quoted_key = tomli_w.dumps({key: 0}).removesuffix(" = 0\n")
    return f"{quoted_key} = {_inline(msgspec.to_builtins(value))}"


def _inline(value: Any) -> str:
    # tomli-w spreads lists and tables over many lines, which buries a spec's shape.
    if isinstance(value, Mapping):
        return "{ " + ", ".join(toml_line(key, item) for key, item in value.items()) + " }" if value else "{}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")
