"""Word a notice in SQL, since a script and a dbt project have no Python to do it."""

import json
from collections.abc import Callable, Iterator

import jinja2
from jinja2.runtime import Context

from ..dialects import Dialect
from ..problems import SPEC, Problem
from ..problems.catalogue import catalogue


@jinja2.pass_context
def notice(
    context: Context,
    codes: str | dict[str, str],
    *columns: str,
    column: str | None = None,
    fix: Problem | None = None,
    **expressions: str | int,
) -> str:
    """A select list with the columns of `N_notices`: severity, message, code, column_name and details.

    `codes` is a code of the catalogue, or several, each with the SQL condition under which it is the one.
    `column` and `expressions` are SQL for the problem's column and values. `columns` give values their own names.
    """
    dialect: Dialect = context["d"]
    values = {name: name for name in columns} | {name: str(sql) for name, sql in expressions.items()}
    known = values | {"column": column or "", "fix": dialect.string(SPEC.reason(fix)) if fix else ""}

    def by_code(sql_of: Callable[[str], str]) -> str:
        if isinstance(codes, str):
            return sql_of(codes)
        return "CASE " + " ".join(f"WHEN {test} THEN {sql_of(code)}" for code, test in codes.items()) + " END"

    def message(code: str) -> str:
        template = catalogue()[code].template(SPEC.front_end, has_own_fix=fix is not None)
        return f"concat({', '.join(_message_parts(dialect, template, known))})"

    return (
        f"{by_code(lambda code: dialect.string(catalogue()[code].severity))} AS severity,\n"
        f"  {by_code(message)} AS message,\n"
        f"  {by_code(dialect.string)} AS code, {column or dialect.null('text')} AS column_name,\n"
        f"  {_details(dialect, values, fix)} AS details"
    )


def _message_parts(dialect: Dialect, template: str, values: dict[str, str]) -> Iterator[str]:
    text = ""
    for piece in SPEC.pieces(template, {}):
        if isinstance(piece, str):
            text += piece
            continue
        value, quote = values[piece.name], "'" if piece.is_quoted else ""
        yield dialect.string(text + quote)
        yield f"substr({value}, 1, {piece.form[1:]})" if piece.form.startswith(".") else value
        if "|" in piece.form:
            one, several = (dialect.string(f" {noun}") for noun in piece.form.split("|"))
            yield f"CASE WHEN {value} = 1 THEN {one} ELSE {several} END"
        text = quote
    yield dialect.string(text)


def _details(dialect: Dialect, values: dict[str, str], fix: Problem | None) -> str:
    """A JSON object of the values, each as text. The engines have no function for that in common."""
    constants = json.loads(Problem(None, fix=fix).details) if fix else {}
    if not values:
        return dialect.string(json.dumps(constants))
    parts, text = [], json.dumps(constants).removesuffix("}") + ", " * bool(constants)
    for name, value in values.items():
        escaped = dialect.to_text(value)
        for sign in '\\"':
            escaped = f"replace({escaped}, {dialect.string(sign)}, {dialect.string(json.dumps(sign)[1:-1])})"
        parts += [dialect.string(f'{text}"{name}": "'), escaped]
        text = '", '
    parts.append(dialect.string('"}'))
    # JSON allows no line break or other control character in a text.
    return dialect.replace(f"concat({', '.join(parts)})", r"[\x00-\x1f]", " ")
