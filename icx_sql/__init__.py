"""Was this person treated like the people most similar to them?"""

from .api import audit, compile_sql, export_dbt, open_audit
from .errors import AuditError, AuditWarning
from .results import Audit, Relation
from .spec import Attribute, Outcome, Protected, Spec
from .version import VERSION

__version__ = VERSION
__all__ = [
    "Attribute",
    "Audit",
    "AuditError",
    "AuditWarning",
    "Outcome",
    "Protected",
    "Relation",
    "Spec",
    "audit",
    "compile_sql",
    "export_dbt",
    "open_audit",
]
