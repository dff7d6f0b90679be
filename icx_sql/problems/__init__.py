"""Errors, warnings and notices as data, the catalogue of their messages, and how each front end words them."""

from .problem import KeyPath, Problem, without_passwords
from .wording import COMMAND, PYTHON, SPEC, Wording, suggestion

__all__ = ["COMMAND", "PYTHON", "SPEC", "KeyPath", "Problem", "Wording", "suggestion", "without_passwords"]
