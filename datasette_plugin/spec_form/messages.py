"""Problems in the form's words, each at its field."""

from dataclasses import dataclass, field

from icx_sql.problems import COMMAND, KeyPath, Problem, Wording
from icx_sql.spec.keys import find_key

from ..forms import Form
from .fields import Columns, Field


class FormWording(Wording):
    """A setting is named by its label. One that the form lacks is named by its flag."""

    front_end = "form"

    def setting(self, kind: str, name: str, value: str | None) -> str:
        key = None if kind == "command" else find_key(f"reading.{name}" if kind == "option" else name)
        if key is None:
            return COMMAND.setting(kind, name, value)
        return f"“{key.label}”" if value is None else f"“{key.label}” to “{key.choices.get(value, value)}”"

    def sentence(self, problem: Problem) -> str:
        reason = self.reason(problem)
        if problem.entry.kind != "mistake":
            return reason
        # All formulas share one field, so each one's mistake starts with its name.
        is_of_formula = problem.key[:1] == ("derived",) and len(problem.key) > 1
        return f"{problem.key[1]}: {reason}" if is_of_formula else reason[:1].upper() + reason[1:]


FORM = FormWording()


@dataclass
class Messages:
    """What is said about the form, by the name of each field. Under "" is what concerns the whole form."""

    mistakes: dict[str, list[str]] = field(default_factory=dict)
    warnings: dict[str, list[str]] = field(default_factory=dict)
    # What each of those fields is called in a list of them.
    titles: dict[str, str] = field(default_factory=dict)
    # The keys that were left out of the spec for their mistakes.
    left_out: set[KeyPath] = field(default_factory=set)

    def add(self, name: str, title: str, message: str, is_mistake: bool = True) -> None:
        said = (self.mistakes if is_mistake else self.warnings).setdefault(name, [])
        self.titles[name] = title
        if message not in said:
            said.append(message)

    def add_at(self, field: Field, message: str, is_mistake: bool = True) -> None:
        self.add(field.name, field.title if field.name else "", message, is_mistake)

    def report(self, problem: Problem, form: Form, columns: Columns) -> None:
        """File a problem at its field. A warning about how the file is read counts as a mistake: it needs an answer."""
        top = Field(columns)
        field = top.at(problem.key) if problem.key else _use_of(problem.column, form, top)
        self.add_at(field, FORM.sentence(problem), problem.severity == "error" or is_about_reading(problem))


def is_about_reading(problem: Problem) -> bool:
    return problem.key[:1] == ("reading",)


def _use_of(column: str | None, form: Form, top: Field) -> Field:
    """The first field that gives a column a role."""
    if column is None or (place := top.columns.place(column)) is None:
        return top
    name = top.columns[place].name
    uses = [
        (top["attributes"].of(place), bool(form.get(f"use_{place}"))),
        (top["protected"].of(place), str(place) in form.all("protected")),
        *((field, form.get(field.name) == name) for field in top.of_shape("column")),
        (top["where"].of(place), str(place) in form.all("where")),
        (top["derived"], name in form.get("derived")),
    ]
    return next((field for field, has_it in uses if has_it), top)
