"""Was this person treated like the people most similar to them?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import AuditError, AuditWarning
from .version import VERSION

if TYPE_CHECKING:
    from .api import audit, compile_sql, export_dbt, open_audit
    from .fixout import FixOutClassifier, run_fixout
    from .results import Audit, Relation
    from .spec import Attribute, Outcome, Protected, Spec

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
# Each is imported on first use: scikit-learn alone takes longer to import than a small audit takes to run.
_HOMES = {
    "api": ("audit", "compile_sql", "export_dbt", "open_audit"),
    "fixout": ("FixOutClassifier", "run_fixout"),
    "results": ("Audit", "Relation"),
    "spec": ("Attribute", "Outcome", "Protected", "Spec"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
