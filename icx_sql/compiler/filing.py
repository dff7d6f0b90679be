"""The steps from each worker's pay to the statutory figures."""

from collections.abc import Iterator

from .assembly import Assembler
from .steps import Step


def filing_steps(build: Assembler, has_verdicts: bool) -> Iterator[Step]:
    """For a spec with `pay.sex`. With `has_verdicts`, they must come after the verdict's steps."""
    yield build.table("pay/statutory_amounts", "pay/statutory_gaps")
    yield build.table(*["pay/statutory_verdicts"] * has_verdicts, "pay/statutory", has_verdicts=has_verdicts)
    yield build.table("pay/statutory_amounts", "pay/quartiles")
