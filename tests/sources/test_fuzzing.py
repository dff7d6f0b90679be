"""Any spec, file or spelling gives a right result or an AuditError."""

import datetime as dt
import tomllib
from contextlib import suppress

import pyarrow as pa
import pytest
import tables_as_files
from helpers import HIRING
from hypothesis import given, settings
from hypothesis import strategies as st

import icx_sql
from icx_sql import AuditError
from icx_sql.spec import load_spec

pytestmark = pytest.mark.slow
X = {"k": 1, "outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}}

WORDS = st.sampled_from(["numeric", "ordinal", "binned", "share", "type", "order", "edges", "range", "column", "id"])
ANYTHING = st.recursive(
    WORDS
    | st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(st.characters())
    | st.dates()
    | st.times(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS | st.integers(), inner, max_size=3),
    max_leaves=6,
)
PLACES = [
    *((key,) for key in icx_sql.Spec.__struct_fields__),
    *(("attributes", "experience", key) for key in icx_sql.Attribute.__struct_fields__),
    ("outcome", "positive"),
    ("outcome", "column"),
    ("protected", "university", "privileged"),
]


def edits_of(original):
    def splice(start, length, inserted):
        return original[:start] + inserted + original[start + length :]

    inserted = st.binary(max_size=3) | st.sampled_from([bytes([byte]) for byte in b'",;\n\r\0[]=.-e'])
    return st.builds(splice, st.integers(0, len(original)), st.integers(0, 6), inserted)


def read(texts, **options):
    table = pa.table({"x": texts, "y": [place % 2 for place in range(len(texts))]})
    return tables_as_files.read(table, X, **options).column("x")


@settings(max_examples=300)
@given(st.sampled_from(PLACES), ANYTHING)
def test_any_value_anywhere_in_a_spec(place, value):
    spec = inner = tomllib.loads(HIRING[1].read_text())
    spec["attributes"]["experience"] = {"type": "numeric"}
    for key in place[:-1]:
        inner = inner.setdefault(key, {})
    inner[place[-1]] = value
    with suppress(AuditError):
        loaded = load_spec(spec)
        assert load_spec(tomllib.loads(loaded.to_toml())) == loaded


@settings(max_examples=150)
@given(edits_of(HIRING[1].read_bytes()))
def test_a_damaged_spec_file(tmp_path_factory, content):
    (path := tmp_path_factory.getbasetemp() / "fuzzed.toml").write_bytes(content)
    with suppress(AuditError):
        assert load_spec(path).k >= 1


@settings(max_examples=50)
@given(edits_of(HIRING[0].read_bytes()))
def test_a_damaged_table_loses_no_row_silently(tmp_path_factory, content):
    (path := tmp_path_factory.getbasetemp() / "fuzzed.csv").write_bytes(content)
    with suppress(AuditError):
        rows = tables_as_files.read(path, HIRING[1]).rows
        lines = [line for line in content.splitlines() if line.strip(b", ")][1:]
        assert len(rows) == len(lines)


@settings(max_examples=15)
@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=2, max_size=20),
    st.sampled_from([",.", ".,", " ,", "\u00a0.", "'."]),
    st.sampled_from([("{}", "-{}"), ("${}", "-${}"), ("{} €", "−{} €"), ("CHF {}", "CHF {}-"), ("{}%", "({}%)")]),
)
def test_amounts_are_read_back_exactly(cents, marks, forms):
    texts = [forms[n < 0].format(f"{abs(n) / 100:,.2f}".translate(str.maketrans(",.", marks))) for n in cents]
    assert read(texts) == [n / 100 for n in cents]


@settings(max_examples=15)
@given(
    st.lists(st.datetimes(dt.datetime(1940, 1, 1), dt.datetime(2039, 12, 31)), min_size=2, max_size=20),
    st.sampled_from(["%d/%m/%Y", "%-d.%-m.%y", "%d-%b-%y", "%-d %B %Y", "%b %-d, %Y", "%Y/%-m/%-d"]),
    st.sampled_from([" %H:%M:%S", ", %-I:%M:%S %p", "T%H:%M:%SZ"]),
)
def test_dates_are_read_back_exactly(moments, day, clock):
    texts = [moment.strftime(day + clock) for moment in moments]
    assert read(texts, date_order="dmy", first_year=1940) == [moment.replace(microsecond=0) for moment in moments]


@settings(max_examples=30)
@given(st.text("0123456789.,-+eE%$() /:", min_size=1, max_size=9))
def test_any_scribble_among_numbers_keeps_its_digits_or_is_refused(scribble):
    with suppress(AuditError):
        number = read(["1.5", "2.5", scribble])[2]
        digits = "".join(filter(str.isdigit, scribble.lower().partition("e")[0])).strip("0")
        assert digits in f"{number or 0:.8e}".replace(".", "") or "e-" in scribble.lower()
        assert number is not None or not scribble.strip()
