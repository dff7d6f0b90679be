"""Results as HTML: the parts that need no server."""

from .environment import environment, stylesheet

__all__ = ["environment", "stylesheet"]
