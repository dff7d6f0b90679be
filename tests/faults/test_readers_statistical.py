"""The files of Stata, SAS and SPSS are read as those programs read them."""

import datetime as dt

import faulty_tables
import pandas as pd
import pyreadstat
import pytest
from helpers import cli
from tables_as_files import read

import icx_sql
from icx_sql import AuditError

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
OUTCOME = {"k": 1, "scorecard": False, "outcome": {"column": "y", "positive": 1}}
BY_Z = {**OUTCOME, "attributes": {"z": "numeric"}}
WRITERS = {
    "dta": pyreadstat.write_dta,
    "sav": pyreadstat.write_sav,
    "xpt": pyreadstat.write_xport,
}


def saved(folder, kind, values, **options):
    frame = pd.DataFrame({"x": values, "y": [n % 2 for n in range(len(values))], "z": range(len(values))})
    WRITERS[kind](frame, path := folder / f"rows.{kind}", **options)
    return path


@pytest.mark.parametrize(("kind", "role"), [("dta", []), ("sav", ["--protected", "age"])])
@pytest.mark.slow
def test_a_labelled_top_code_gives_what_the_csv_gives(kind, role, tmp_path):
    text, labelled = faulty_tables.saved("top_code", tmp_path), tmp_path / f"top_code.{kind}"
    WRITERS[kind](faulty_tables.table("top_code"), labelled, variable_value_labels={"age": {80: "80 or older"}})
    typed = []
    for path in (text, labelled):
        spec = tmp_path / f"{path.suffix[1:]}.toml"
        drafted = cli("init", path, "--outcome", "hired", "--positive", 1, *role, "-o", spec)
        assert drafted.exit_code == 0, drafted.stderr
        typed.append(read(path, icx_sql.load_spec(spec, name="ages")))
    assert typed[1].spec == typed[0].spec
    assert typed[1].rows == typed[0].rows


@pytest.mark.parametrize(
    ("values", "labels", "expected"),
    [
        ([20, 21, 22, 90], {90: "90+"}, [20, 21, 22, 90]),
        ([0, 1, 2, 3], {0: "None"}, [0, 1, 2, 3]),
        ([1, 2, 3, 4, 5], {1: "Never", 5: "Always"}, [1, 2, 3, 4, 5]),
        ([70, 75, 80, 99], {80: "80. Top", 99: "99. Keine Angabe"}, ["70", "75", "80", "99. Keine Angabe"]),
        ([96.5, 97, 98, 99], {99: "Verweigert"}, ["96.5", "97", "98", "Verweigert"]),
        ([-1, 0, 1, 2], {-1: "Weiss nicht"}, ["Weiss nicht", "0", "1", "2"]),
        ([0, 1, 2, 3], {0: "Not applicable"}, ["Not applicable", "1", "2", "3"]),
        ([1, 2, 3, 9], {9: "DK"}, ["1", "2", "3", "DK"]),
        ([1, 2, 3, 4], {1: "White", 2: "Black", 3: "Asian"}, ["White", "Black", "Asian", "4"]),
        ([1, 2, 1, 2], {1: "Grade 1", 2: "Grade 2"}, ["Grade 1", "Grade 2", "Grade 1", "Grade 2"]),
    ],
)
def test_which_labelled_codes_are_numbers(values, labels, expected, tmp_path):
    path = saved(tmp_path, "sav", values, variable_value_labels={"x": labels})
    assert read(path, BY_Z).column("x") == expected


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"missing_values": ["Refused"]}, [30, 41, 52, 80, None]),
        ({"missing_values": [99]}, [30, 41, 52, 80, None]),
        ({"missing_values": ["Refused"], "read_as": {"80 or older": 85}}, [30, 41, 52, 85, None]),
        ({"missing_values": ["Refused", "80 or older"]}, [30, 41, 52, None, None]),
    ],
)
def test_a_spec_finds_the_label_or_the_code_that_it_names(keys, expected, tmp_path):
    labels = {"x": {80: "80 or older", 99: "Refused"}}
    path = saved(tmp_path, "dta", [30, 41, 52, 80, 99], variable_value_labels=labels)
    result = read(path, {**OUTCOME, "attributes": {"x": {"type": "numeric", **keys}}})
    assert result.column("x") == expected
    with pytest.raises(AuditError, match="'Refused'"):
        read(path, {**OUTCOME, "attributes": {"x": "numeric"}})


@pytest.mark.slow
def test_a_check_reads_labels_as_its_audit_did(tmp_path):
    labels = {"variable_value_labels": {"x": {80: "80 or older"}}}
    path = saved(tmp_path, "dta", [30, 41, 52, 80, 80], **labels)
    by_age = icx_sql.audit(path, {**OUTCOME, "attributes": {"x": "numeric"}})
    oldest = icx_sql.audit(path, {**BY_Z, "where": {"x": "80 or older"}})
    assert [row["unusual"] for row in oldest.check(path)] == [True, True, True, False, False]
    assert by_age.check(saved(tmp_path, "dta", [80], **labels))[0]["neighbours"] == [4]


# 8 March 2024 is 23,443 days after the start of 1960, and 161,218 after 14 October 1582.
DAY, NOON = dt.date(2024, 3, 8), dt.datetime(2024, 3, 8, 12)
SAS_NOON, SPSS_DAY = 23_443 * 86_400 + 43_200, 161_218 * 86_400
DATES = [
    *(("dta", form, 23_443, DAY) for form in ("%tdnn/dd/CCYY", "%td", "%-tdMon_DD", "%dD_m_Y")),
    *(("dta", form, SAS_NOON * 1000, NOON) for form in ("%tc", "%tcCCYY-NN-DD_HH:MM", "%tCDDmonCCYY")),
    ("dta", "%tw", 64 * 52 + 9, dt.date(2024, 3, 4)),
    ("dta", "%tmCCYY!mNN", 64 * 12 + 2, dt.date(2024, 3, 1)),
    ("dta", "%tq", -1, dt.date(1959, 10, 1)),
    ("dta", "%th", 64 * 2 + 1, dt.date(2024, 7, 1)),
    ("dta", "%ty", 2024, 2024),
    ("dta", "%tcHH:MM", 43_200_000, dt.time(12)),
    *(("xpt", form, 23_443, DAY) for form in ("MMYY7.", "YYQ6.", "MONYY7.", "WORDDATE18.", "JULIAN7.", "E8601DA10.")),
    *(("xpt", form, SAS_NOON, NOON) for form in ("DATETIME20.", "DTDATE9.", "E8601DZ20.", "NLDATM30.")),
    ("xpt", "TIME8.", 43_200, dt.time(12)),
    ("xpt", "DOLLAR12.2", 23_443, 23_443),
    *(("sav", form, SPSS_DAY, DAY) for form in ("QYR8", "MOYR8", "WKYR10", "ADATE10")),
    ("sav", "DATETIME20", SPSS_DAY + 43_200, NOON),
    ("sav", "WKDAY9", 6, 6),
]


@pytest.mark.parametrize("kind", WRITERS)
def test_each_family_of_date_formats(kind, tmp_path):
    cases = {f"x{n}": case[1:] for n, case in enumerate(DATES) if case[0] == kind}
    frame = pd.DataFrame({name: [float(stored), None] for name, (_, stored, _) in cases.items()})
    formats = {name: form for name, (form, _, _) in cases.items()}
    WRITERS[kind](frame.assign(y=[0, 1], z=[0, 1]), path := tmp_path / "rows", variable_format=formats)
    typed = read(path, BY_Z)
    found = {form: typed.column(name) for name, form in formats.items()}
    assert found == {form: [expected, None] for form, _, expected in cases.values()}


def test_a_count_that_is_no_date_is_said(tmp_path):
    path = saved(tmp_path, "xpt", [1e12, 2.0], variable_format={"x": "MMYY7."})
    assert "'x' has the date format MMYY7" in read(path, BY_Z).notices


@pytest.mark.parametrize(
    ("version", "lost"),
    # 100 rows of 24 bytes. Without 240 bytes, the file ends with both a whole row and a whole record.
    [(5, 1213), (5, 80), (5, 24), (8, 1213), (8, 240)],
)
def test_a_transport_file_that_is_cut_short_is_refused(version, lost, tmp_path):
    path = saved(tmp_path, "xpt", range(100), file_format_version=version)
    assert len(read(path, BY_Z).rows) == 100
    path.write_bytes(path.read_bytes()[:-lost])
    with pytest.raises(AuditError, match="cut short"):
        read(path, BY_Z)


def test_a_stata_file_that_is_cut_in_its_labels(tmp_path):
    labels = {"variable_value_labels": {"x": {99: "Refused"}}}
    path = saved(tmp_path, "dta", [30, 41, 99], **labels)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(AuditError, match="cut short"):
        read(path, BY_Z)
    path = saved(tmp_path, "dta", [30, 41, 99], version=12, **labels)
    path.write_bytes(path.read_bytes()[:-4])
    assert "lacks the value labels that it names for x" in read(path, BY_Z).notices
