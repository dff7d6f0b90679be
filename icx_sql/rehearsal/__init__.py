"""Look at the rows before an audit: their values, and what a spec would make of them. Nothing is stored."""

from .counts import rehearse
from .values import found_values

__all__ = ["found_values", "rehearse"]
