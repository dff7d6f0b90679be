"""Specs for the demo data whose metrics are known from a separate all-pairs computation."""

import tomllib

from icx_sql.demo import demo_files


def reference_spec(name):
    spec = tomllib.loads(demo_files(name)[1].read_text())
    if name == "german":
        spec["attributes"]["age"] = {"type": "binned", "edges": [25, 40, 65]}
    if name == "adult":
        added = ["education", "marital_status", "relationship", "race", "sex", "native_country"]
        spec["attributes"] |= dict.fromkeys(added, "nominal")
    return spec


METRICS = {
    ("german", "share"): (0.666200, 278, 0.722000, 0.592200, 0.314200),
    ("german", "first"): (0.666200, 278, 0.722000, 0.592200, 0.314200),
    ("compas", "share"): (0.652393, 1787, 0.710467, 0.569330, 0.279796),
    ("compas", "first"): (0.654051, 1854, 0.699611, 0.569767, 0.269378),
    ("adult", "share"): (0.791521, 8197, 0.832173, 0.748366, 0.580539),
}
