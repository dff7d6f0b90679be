"""A small database with an audit of each kind, for the tests of the pages of findings."""

import gzip
import uuid
import warnings

import numpy as np
import pandas as pd
from helpers import FORMAT_1

import icx_sql

# A group whose name a page could take for markup, and a spreadsheet for a formula.
ODD_GROUP = "=Other <b>"
FIRST, SECOND = "mortgage_applications_first_quarter", "mortgage_applications_second_quarter"


def applicants(rows=600):
    """Black applicants need a higher income, and withdraw more often."""
    rng = np.random.default_rng(3)
    race = rng.choice(["White", "Black", ODD_GROUP, "not given"], rows, p=[0.5, 0.3, 0.15, 0.05])
    income, savings = rng.integers(20, 90, rows), rng.integers(-5, 20, rows)
    strength = (income - 50) / 12 + savings / 10 - 1.8 * (race == "Black") + rng.logistic(size=rows) / 2
    is_withdrawn = rng.random(rows) < np.where(race == "Black", 0.2, 0.05)
    return pd.DataFrame(
        {
            "id": [str(uuid.UUID(bytes=rng.bytes(16))) for _ in range(rows)],
            "income": income,
            "savings": savings,
            "purpose": rng.choice(["home", "car"], rows, p=[0.9, 0.1]),
            "branch": rng.choice(["north", "south"], rows),
            "race": race,
            "sex": rng.choice(["female", "male"], rows),
            "decision": np.where(is_withdrawn, "withdrawn", np.where(strength > 0, "approved", "denied")),
            "repaid": np.where(income + rng.normal(0, 20, rows) > 40, "yes", "no"),
            "salary": (600 * income * np.where(race == "Black", 0.85, 1) * rng.lognormal(0, 0.08, rows)).round(),
        }
    )


LENDING = {
    "name": FIRST,
    "id": "id",
    "situation": True,
    "by": ["branch"],
    "where": {"purpose": "home"},
    "outcome": {"column": "decision", "positive": "approved", "negative": "denied"},
    "truth": {"column": "repaid", "positive": "yes"},
    "attributes": {
        "income": {"type": "numeric", "better": "higher", "tolerance": 2},
        "savings": {"type": "numeric", "better": "higher"},
    },
    "protected": {"race": {"privileged": ["White"], "unknown": ["not given"]}, "sex": {"privileged": ["male"]}},
}
PAY = {
    "name": "pay",
    "id": "id",
    "outcome": {"column": "salary", "better": "higher", "tolerance": "10%"},
    "attributes": {"income": {"type": "numeric", "better": "higher"}},
    "protected": {"race": LENDING["protected"]["race"]},
}
# The file's bytes, once a test module has asked for it.
_built = []


def database(folder):
    """The release's audits, with its FixOut run, and beside them two quarters of lending and an amount."""
    db = folder / "audits.duckdb"
    if not _built:
        _build(db)
        _built.append(db.read_bytes())
    db.write_bytes(_built[0])
    return db


def _build(db):
    rows = applicants()
    db.write_bytes(gzip.decompress((FORMAT_1 / "audits.duckdb.gz").read_bytes()))
    no_women = rows.assign(
        decision=rows.decision.mask((rows.sex == "female") & (rows.decision == "approved"), "denied")
    )
    plainer = {"name": SECOND, "situation": False, "by": [], "ties": "first", "attributes": {"income": "numeric"}}
    with warnings.catch_warnings(action="ignore", category=icx_sql.AuditWarning):
        icx_sql.audit(rows, LENDING, db=db)
        icx_sql.audit(no_women, LENDING | plainer, db=db)
        icx_sql.audit(rows, PAY, db=db)
