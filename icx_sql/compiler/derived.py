"""The formulas of `[derived]`, joined to a source's columns. `sql/prepare/formulas/derived.sql` computes them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..columns import TIME_KINDS, Column
from ..spec import Spec
from ..spec.derived import with_operands
from ..spec.formulas import Expression, operands_of, parse
from .listed import StandIn, StandIns, stand_ins_of


class Operand(NamedTuple):
    column: Column
    # Its `missing_values` and `read_as`.
    listed: list[StandIn]


@dataclass(frozen=True)
class Formula:
    name: str
    expression: Expression
    # By name.
    operands: dict[str, Operand]

    def is_date(self, part: Expression) -> bool:
        return isinstance(part, str) and self.operands[part].column.kind in TIME_KINDS

    @property
    def meaning(self) -> tuple[Expression, dict[str, list[StandIn]]]:
        """Its expression and its operands' listed values. Two formulas with one meaning give the same values."""
        return self.expression, {name: operand.listed for name, operand in self.operands.items()}


class Layer(NamedTuple):
    """Formulas that need only the source and earlier layers, so that one query can work them out."""

    formulas: list[Formula]
    # How that query reads each operand, by name.
    operands: dict[str, StandIns]


def derived_columns(spec: Spec) -> list[Column]:
    return [Column(name, "double") for name in spec.derived]


def formulas_for(spec: Spec, names: Iterable[str], columns: Mapping[str, Column]) -> list[Formula]:
    """The formulas that these columns need, each after any that it uses."""
    return [
        Formula(
            name,
            parse(spec.derived[name]),
            {own: Operand(columns[own], stand_ins_of(spec, own)) for own in operands_of(spec.derived[name])},
        )
        for name in with_operands(spec.derived, names)
        if name in spec.derived
    ]


def in_layers(formulas: Iterable[Formula], prefix: str) -> list[Layer]:
    """A formula that is given twice counts once. `prefix` sets the layers' own columns apart from the source's."""
    layers: list[Layer] = []
    depths: dict[str, int] = {}
    for formula in {formula.name: formula for formula in formulas}.values():
        depths[formula.name] = depth = max(depths.get(name, -1) for name in formula.operands) + 1
        if depth == len(layers):
            layers.append(Layer([], {}))
        layers[depth].formulas.append(formula)
        read = layers[depth].operands
        for name, (column, listed) in formula.operands.items():
            read.setdefault(name, StandIns.for_arithmetic(listed, column, f"{prefix}operand_{depth}_{len(read)}_"))
    return layers
