"""Was this person treated like the people most similar to them?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import AuditError, AuditWarning, SlowRunWarning
from .version import VERSION

if TYPE_CHECKING:
    from .api import audit, compile_sql, export_dbt, open_audit
    from .catalogue import list_audits, remove_audit
    from .fixout import FixOutClassifier, run_fixout
    from .previews import PRESETS, READABLE_FILES, demos, preview, sheet_names, starting_spec
    from .rehearsal import found_values, rehearse
    from .results import Audit, Relation
    from .spec import Attribute, Bounds, Outcome, Protected, Spec, SpecError, load_spec

__version__ = VERSION
__all__ = [
    "PRESETS",
    "READABLE_FILES",
    "Attribute",
    "Audit",
    "AuditError",
    "AuditWarning",
    "Bounds",
    "FixOutClassifier",
    "Outcome",
    "Protected",
    "Relation",
    "SlowRunWarning",
    "Spec",
    "SpecError",
    "audit",
    "compile_sql",
    "demos",
    "export_dbt",
    "found_values",
    "list_audits",
    "load_spec",
    "open_audit",
    "preview",
    "rehearse",
    "remove_audit",
    "run_fixout",
    "sheet_names",
    "starting_spec",
]
# Each is imported on first use: scikit-learn alone takes longer to import than a small audit takes to run.
_HOMES = {
    "api": ("audit", "compile_sql", "export_dbt", "open_audit"),
    "previews": ("PRESETS", "READABLE_FILES", "demos", "preview", "sheet_names", "starting_spec"),
    "fixout": ("FixOutClassifier", "run_fixout"),
    "catalogue": ("list_audits", "remove_audit"),
    "rehearsal": ("found_values", "rehearse"),
    "results": ("Audit", "Relation"),
    "spec": ("Attribute", "Bounds", "Outcome", "Protected", "Spec", "SpecError", "load_spec"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
