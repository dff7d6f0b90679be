"""One exact search: contenders.py NAME SOURCE SPEC K THREADS RADII.npy

Prints the seconds that the search alone took, and saves each row's distance to its k-th neighbour.
The peers handle what the workloads use: numeric and nominal attributes of weight 1.
"""

import sys
import time
import tomllib
from pathlib import Path

import numpy as np

# A search over all pairs takes as long for each query. So it answers every fifth row, and its time is multiplied.
STRIDE = 5


def read(source, spec):
    import pandas as pd

    frame = pd.read_parquet(source) if source.endswith(".parquet") else pd.read_csv(source)
    frame = frame.sort_values("id")[list(spec["attributes"])]
    return frame.dropna() if spec.get("missing") == "drop" else frame


def load(source, spec):
    import pandas as pd

    frame = read(source, spec)
    numeric = [name for name, kind in spec["attributes"].items() if kind == "numeric"]
    numbers = frame[numeric].astype(float)
    scaled = ((numbers - numbers.min()) / (numbers.max() - numbers.min())).to_numpy()
    codes = [pd.factorize(frame[name], use_na_sentinel=False)[0] for name in frame if name not in numeric]
    return scaled, codes


def one_hot(scaled, codes):
    """With columns of height 0.5, Manhattan distance is the Gower sum."""
    return np.hstack([scaled, *(np.eye(code.max() + 1)[code] / 2 for code in codes)])


def gower_on_frame(source, spec, k, threads):
    """The package as it is documented: on the table as read, with its categories as text."""
    frame = read(source, spec)
    is_nominal = [kind != "numeric" for kind in spec["attributes"].values()]
    return gower_matrix(frame.fillna("").to_numpy(dtype=object), np.array(is_nominal), k)


def gower_on_codes(source, spec, k, threads):
    scaled, codes = load(source, spec)
    table = np.column_stack([scaled, *codes])
    return gower_matrix(table, np.arange(table.shape[1]) >= scaled.shape[1], k)


def gower_matrix(table, is_nominal, k):
    import gower
    from sklearn.neighbors import NearestNeighbors

    started = time.perf_counter()
    matrix = gower.gower_matrix(table, cat_features=is_nominal)
    distances, _ = NearestNeighbors(n_neighbors=k, metric="precomputed").fit(matrix).kneighbors()
    return time.perf_counter() - started, distances[:, -1] * table.shape[1]


def kd_tree(source, spec, k, threads):
    from scipy.spatial import cKDTree

    points = one_hot(*load(source, spec))
    started = time.perf_counter()
    distances, _ = cKDTree(points, leafsize=32, balanced_tree=False).query(points, k + 1, p=1, workers=threads or -1)
    return time.perf_counter() - started, distances[:, -1]


def faiss_flat(source, spec, k, threads):
    import faiss

    points = np.ascontiguousarray(one_hot(*load(source, spec)), dtype="float32")
    started = time.perf_counter()
    index = faiss.IndexFlat(points.shape[1], faiss.METRIC_L1)
    index.add(points)
    distances, _ = index.search(points[::STRIDE].copy(), k + 1)
    return STRIDE * (time.perf_counter() - started), distances[:, -1]


def coded_points(source, spec):
    import pandas as pd

    scaled, codes = load(source, spec)
    columns = {f"x{i}": values for i, values in enumerate(scaled.T)} | {f"c{i}": c for i, c in enumerate(codes)}
    return pd.DataFrame({"place": np.arange(len(scaled)), **columns})


def distance_sql(points):
    names = points.columns[1:]
    return " + ".join(f"abs(q.{n} - c.{n})" if n[0] == "x" else f"(q.{n} <> c.{n})::INT" for n in names)


def all_pairs_sql(source, spec, k, threads):
    """A cross join in DuckDB that keeps only the k + 1 smallest distances, in concurrent batches."""
    import os
    from concurrent.futures import ThreadPoolExecutor

    import duckdb

    points, connection, step = coded_points(source, spec), duckdb.connect(), 1024 * STRIDE
    connection.from_df(points).create("points")

    def batch(first):
        queries = f"(FROM points WHERE place % {STRIDE} = 0 AND place BETWEEN {first} AND {first + step - 1})"
        radius = f"min({distance_sql(points)}, {k + 1})[{k + 1}]"
        sql = f"SELECT {radius} FROM {queries} q, points c GROUP BY q.place ORDER BY q.place"
        return [radius for (radius,) in connection.cursor().execute(sql).fetchall()]

    started = time.perf_counter()
    with ThreadPoolExecutor(threads or os.cpu_count()) as pool:
        radii = np.concatenate(list(pool.map(batch, range(0, len(points), step))))
    return STRIDE * (time.perf_counter() - started), radii


def icx_sql_search(source, spec, k, threads):
    """From the prepared rows to the scores, with the planning and every step between."""
    import icx_sql
    from icx_sql.runs.run import Run

    seconds, search = [], Run.search

    def timed_search(run, *arguments):
        started = time.perf_counter()
        search(run, *arguments)
        seconds.append(time.perf_counter() - started)

    Run.search = timed_search
    result = icx_sql.audit(source, spec, k=k, scorecard=False, threads=threads or None)
    return sum(seconds), result.scores.to_pyarrow()["radius"].to_numpy()


CONTENDERS = {
    "icx-sql": icx_sql_search,
    "gower": gower_on_frame,
    "gower on codes": gower_on_codes,
    "cKDTree": kd_tree,
    "FAISS": faiss_flat,
    "all-pairs SQL": all_pairs_sql,
}

if __name__ == "__main__":
    name, source, spec_path, k, threads, output = sys.argv[1:]
    seconds, radii = CONTENDERS[name](source, tomllib.loads(Path(spec_path).read_text()), int(k), int(threads))
    np.save(output, radii)
    print(seconds)
