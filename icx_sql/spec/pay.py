"""The keys of `[pay]`, which are declared as those of `types.py` are."""

from typing import Annotated

from msgspec import Meta, Struct

from .annotations import ColumnName, ColumnNames, Labels, about
from .values import Label, as_list

HOURS_IN_A_YEAR = 8784
# Fewer are the hours of a week or a month.
FEWEST_HOURS = 200


class Pay(Struct, frozen=True, omit_defaults=True):
    """What a table of pay holds besides basic pay. The statutory figures need `sex`, `women` and `men`."""

    sex: Annotated[ColumnName | None, about("Sex is in")] = None
    """A protected column. People with any other value than those of `women` and `men` are counted, and are in no
    statutory gap."""

    women: Annotated[Label | Labels | None, about("Women have")] = None
    """The value that women have in that column, or the name of their group."""

    men: Annotated[Label | Labels | None, about("Men have")] = None
    """The same for men."""

    category: Annotated[ColumnName | None, about("Category of worker")] = None
    """The column that says who does the same work, or work of equal value. Each category gets its statutory gaps and,
    as under `by`, a verdict. Raises go to the categories where a gap lies."""

    variable: Annotated[ColumnNames, about("Bonuses and other variable pay")] = []
    """As paid in the year, and not scaled to full time. An empty cell or a dash is 0. An example is
    `variable = ["bonus", "commission"]`."""

    fte: Annotated[ColumnName | None, about("Share of full time", unset="Everyone works full time")] = None
    """Such as 0.6 for three days a week. It scales variable pay up to full time, and a raise down to its cost."""

    full_time_hours: Annotated[
        Annotated[float, Meta(gt=0, le=HOURS_IN_A_YEAR)] | str | None,
        about("Hours in a year at full time", shape="number_or_column", example="1950"),
    ] = None
    """A number or a column, for hourly pay."""

    hourly_pay: Annotated[ColumnName | None, about("Hourly pay, for the UK")] = None
    """Ordinary pay an hour in the pay period of the snapshot date, with that period's share of any bonus paid in it.
    Without it, basic pay is divided by `full_time_hours`."""

    full_pay: Annotated[ColumnName | None, about("On full pay, for the UK", unset="Everyone")] = None
    """A column of yes and no that says who counts in the hourly figures. Those on reduced pay because of leave do
    not."""

    @property
    def sexes(self) -> dict[str, list[Label]]:
        return {"women": as_list(self.women), "men": as_list(self.men)}

    @property
    def other_pay(self) -> list[str]:
        """The columns of pay besides the outcome."""
        return [*self.variable, *([self.hourly_pay] if self.hourly_pay else [])]

    @property
    def number_columns(self) -> dict[str, str]:
        """Each column that holds numbers, with the key that names it."""
        named = {key: getattr(self, key) for key in ("fte", "full_time_hours", "hourly_pay")}
        return dict.fromkeys(self.variable, "variable") | {n: key for key, n in named.items() if isinstance(n, str)}
