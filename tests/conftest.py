import pytest
from hypothesis import settings
from warehouses import QUICK_SPARK, postgres_server, spark_server

from icx_sql.compiler.layout import Tuning
from icx_sql.runs import run as runner

pytest.register_assert_rewrite("conformance", "oracle", "two_ways")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def tiny_leaves(monkeypatch):
    """A deep tree and several batches, so that a few hundred rows are really pruned."""
    monkeypatch.setattr(
        runner, "TUNING", Tuning(leaf_size=4, fan_out=3, smallest_tree=0, batch_rows=400, rare_people=3)
    )


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as url:
        yield url


@pytest.fixture(scope="session")
def spark():
    with spark_server(**QUICK_SPARK) as server:
        yield server
