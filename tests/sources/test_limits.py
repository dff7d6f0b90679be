"""Large inputs inside the limits are exact. Past them, the refusal comes before the work."""

import numpy as np
import pandas as pd
import pytest
from helpers import start
from tables_as_files import written

import icx_sql

OUTCOME = {"outcome": {"column": "y", "positive": 1}}


@pytest.mark.parametrize(("rows", "numbers", "labels", "k"), [(60, 300, 300, 5), (1_100, 3, 1, 1_000)])
@pytest.mark.slow
def test_the_most_attributes_and_a_thousand_neighbours(rows, numbers, labels, k, tmp_path):
    rng = np.random.default_rng(0)
    x, codes, y = rng.random((rows, numbers)), rng.choice(list("abc"), (rows, labels)), rng.integers(2, size=rows)
    table = pd.concat([pd.DataFrame(x).add_prefix("x"), pd.DataFrame(codes).add_prefix("c")], axis=1)
    table.assign(y=y).to_csv(tmp_path / "wide.csv", index=False)
    result = icx_sql.audit(tmp_path / "wide.csv", {**OUTCOME, "k": k, "scorecard": False})

    distances = (abs(x[:, None] - x) / np.ptp(x, axis=0)).sum(axis=2) + (codes[:, None] != codes).sum(axis=2)
    nearest = distances.argsort(axis=1)[:, 1 : k + 1]
    assert result.scores.to_pandas()["consistency"].tolist() == pytest.approx((y[nearest] == y[:, None]).mean(axis=1))
    assert "neighbour 5" in result.show(1)


def columns(count):
    return ",".join(["y", *(f"x{n}" for n in range(count))]) + ("\n1" + ",1" * count) * 9


@pytest.mark.parametrize(
    ("content", "spec", "message"),
    [
        (columns(1), {"k": 10**9}, "Give a whole number from 1 to 2,000"),
        (columns(601), {}, "601 possible attributes; the limit is 600"),
        (columns(601), {"attributes": {f"x{n}": "numeric" for n in range(601)}}, "the limit is 600"),
        (columns(30), {"protected": {f"x{n}": {} for n in range(21)}}, "the limit is 20"),
        (columns(1), {"attributes": {"x0": {"type": "ordinal", "order": list(range(10_001))}}}, "10,000"),
        ("y,x\n1," + "a" * 3_000_000, {}, "field larger than field limit"),
    ],
    ids=lambda value: "",
)
@pytest.mark.slow
def test_refusal(content, spec, message, tmp_path):
    with pytest.raises(icx_sql.AuditError, match=message):
        icx_sql.audit(written(tmp_path, content), OUTCOME | spec)


@pytest.mark.parametrize(
    ("content", "message"),
    [(columns(100_000), "100,001 columns; the limit is 1,500"), (None, "the limit is 2 GB")],
    ids=["wide", "long"],
)
@pytest.mark.slow
def test_refusal_under_a_memory_cap(content, message, tmp_path):
    with (tmp_path / "t.csv").open("w") as file:
        file.write(content) if content else file.truncate(3 * 10**9)
    capped = "resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))"
    run = start("audit", "t.csv", "--outcome", "y", "--positive", 1, "--threads", 2, before=capped, cwd=tmp_path)
    errors = run.communicate()[1]
    assert run.returncode == 2
    assert message in errors
