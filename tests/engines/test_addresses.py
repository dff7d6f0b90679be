"""How a warehouse is named in messages and in files. Nothing here connects."""

from importlib.util import find_spec

import pytest
from warehouses import require

from icx_sql.engines import open_store

URLS = [
    "postgresql://ann@db.example:5433/bank",
    "postgresql://ann@db-example:5433/bank",
    "postgresql:///bank?host=/run/postgresql",
    "postgresql://[2001:db8::1]:5433/bank",
    "postgresql://one.example:1,two.example:2/bank?target_session_attrs=read-write",
    "postgresql://db.example/my%20bank?sslmode=verify-full&options=-c%20jit%3Doff",
    "postgresql://?service=a",
    "postgresql://?service=b",
    "postgresql://ann@db.example",
    "postgresql://bob@db.example",
]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    require(find_spec("psycopg"), "psycopg")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("url", URLS)
def test_the_printed_address_connects_the_same_way_without_the_secrets(url):
    from psycopg.conninfo import conninfo_to_dict

    secrets = ("&" if "?" in url else "?") + "password=hush&sslpassword=hush"
    assert conninfo_to_dict(open_store(url + secrets).address) == conninfo_to_dict(url)


def test_each_database_has_its_own_reviews(monkeypatch):
    homes = [open_store(url).home for url in URLS]
    for host in ("one.example", "two.example"):
        monkeypatch.setenv("PGHOST", host)
        homes.append(open_store("postgresql:///bank").home)
    assert len(set(homes)) == len(homes)
    assert open_store("postgresql://bob:hush@db.example:5433/bank?sslmode=require").home == homes[0]


@pytest.mark.parametrize(
    ("url", "stem"),
    [
        (URLS[0], "postgresql-db-example-5433-bank-fair"),
        (URLS[2], "postgresql-run-postgresql-bank-fair"),
        (URLS[6], "postgresql-fair"),
        ("sc://spark.example:15002", "sc-spark-example-15002-fair"),
    ],
)
def test_reviews_that_the_first_release_named_are_found(tmp_path, url, stem):
    (reviews := tmp_path / f"{stem}.reviews.sqlite").touch()
    assert open_store(url, "fair").home.with_suffix(".reviews.sqlite") == reviews
