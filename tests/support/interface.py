"""List what programs can rely on. A release runs this once, into `formats/N/interface.json`."""

import inspect
import json
import sys

import duckdb

import icx_sql
from datasette_icx_sql.routes import ROUTES
from icx_sql.cli import main

# The classes whose constructors are public. Only icx-sql makes the others.
MADE_BY_USERS = ("Attribute", "Bounds", "FixOutClassifier", "Outcome", "Protected", "Spec", "SpecError")


def parameters(function):
    """Each parameter's name, kind and default."""
    return [
        {"name": p.name, "kind": p.kind.name, "default": None if p.default is p.empty else repr(p.default)}
        for p in inspect.signature(function).parameters.values()
    ]


def members(kind):
    """Public members, leaving out those that a library's base class brings."""
    names = set()
    for base in kind.__mro__:
        if base.__module__.startswith("icx_sql"):
            names |= {*vars(base), *inspect.get_annotations(base)}
    return sorted(name for name in names if not name.startswith("_"))


def python_names():
    functions, classes = {}, {}
    for name in icx_sql.__all__:
        value = getattr(icx_sql, name)
        if inspect.isfunction(value) or name in MADE_BY_USERS:
            functions[name] = parameters(value)
        if inspect.isclass(value):
            classes[name] = members(value)
            for member in classes[name]:
                # scikit-learn adds the methods set_*_request, which differ between its versions.
                if inspect.isfunction(method := getattr(value, member, None)) and not member.endswith("_request"):
                    functions[f"{name}.{member}"] = parameters(method)
    return {"functions": functions, "classes": classes}


def commands():
    listed = {}
    for name, command in {"": main, **main.commands}.items():
        options = [p for p in command.params if p.param_type_name == "option"]
        listed[name] = {
            "arguments": [p.name for p in command.params if p.param_type_name == "argument"],
            "flags": {flag: list(getattr(p.type, "choices", [])) for p in options for flag in p.opts},
            "required": [p.opts[0] for p in options if p.required],
        }
    return listed


def tables(db):
    with duckdb.connect(db, read_only=True) as connection:
        names = [name for (name,) in connection.execute("SHOW TABLES").fetchall()]
        return {name: connection.table(name).columns for name in names}


if __name__ == "__main__":
    routes = [pattern for pattern, _ in ROUTES]
    print(json.dumps({**python_names(), "commands": commands(), "tables": tables(sys.argv[1]), "routes": routes}))
