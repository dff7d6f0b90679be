"""The types and labels with which the spec's keys are declared."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from .values import PERCENTAGE, Label

MAX_DECLARED_LEVELS = 10_000


def about(label: str, **details: Any) -> Meta:
    """A key's label, and any of the details that `keys.Key` describes."""
    return Meta(title=label, extra=details)


def shape(name: str, **limits: Any) -> Meta:
    """For a type that the form does not write as plain text or as a plain number."""
    return Meta(extra={"shape": name}, **limits)


AttributeType = Literal["numeric", "nominal", "ordinal", "binned"]
Direction = Literal["higher", "lower"]
Number = Annotated[float, Meta(ge=-1e300, le=1e300)]
ColumnName = Annotated[str, shape("column")]
ColumnNames = Annotated[list[str], shape("columns")]
Labels = Annotated[list[Label], shape("values", min_length=1, max_length=MAX_DECLARED_LEVELS)]
AnyLabels = Annotated[list[Label], shape("values", max_length=MAX_DECLARED_LEVELS)]
Edges = Annotated[list[Number], shape("edges", min_length=1, max_length=MAX_DECLARED_LEVELS)]
Bound = Number | Annotated[str, shape("bound")]
WrittenTolerance = Annotated[float, Meta(ge=0, le=1e300)] | Annotated[str, shape("tolerance", pattern=PERCENTAGE)]
