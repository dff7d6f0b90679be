"""Was this person treated like the people most similar to them?"""

from typing import TYPE_CHECKING, Any

from .api import audit, compile_sql, export_dbt, open_audit
from .errors import AuditError, AuditWarning
from .results import Audit, Relation
from .spec import Attribute, Outcome, Protected, Spec
from .version import VERSION

if TYPE_CHECKING:
    from .fixout import FixOutClassifier, run_fixout

__version__ = VERSION
__all__ = [
    "Attribute",
    "Audit",
    "AuditError",
    "AuditWarning",
    "FixOutClassifier",
    "Outcome",
    "Protected",
    "Relation",
    "Spec",
    "audit",
    "compile_sql",
    "export_dbt",
    "open_audit",
    "run_fixout",
]


def __getattr__(name: str) -> Any:
    # scikit-learn takes longer to import than a small audit takes to run.
    if name in ("FixOutClassifier", "run_fixout"):
        from . import fixout

        return getattr(fixout, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
