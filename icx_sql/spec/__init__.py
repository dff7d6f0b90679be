"""The similarity spec: its types, its validation and its TOML form."""

from .loading import SpecLike, load_spec
from .types import Attribute, Label, Outcome, Protected, Spec

__all__ = ["Attribute", "Label", "Outcome", "Protected", "Spec", "SpecLike", "load_spec"]
