"""icx-sql against its peers, in one run on the same cores: python benchmarks/run.py DATA_FOLDER [SECTION]..."""

import sys
import tempfile
from pathlib import Path

from measure import contender, print_table, whole_audit
from pages import pages


def processes(data: Path, scratch: Path) -> None:
    head = scratch / "adult_5000.csv"
    head.write_text("".join((data / "adult.csv").read_text().splitlines(keepends=True)[:5001]))
    rows = []
    pairings = [("adult", data / "adult.csv", "FAISS")]
    pairings += [("adult, first 5,000", head, peer) for peer in ("gower", "gower on codes")]
    for title, source, peer in pairings:
        ours, theirs = whole_audit(source, data / "adult.toml"), contender(peer, source, data / "adult.toml")
        figures = [f"{m.whole:.2f} s, {m.megabytes:,.0f} MB" for m in (ours, theirs)]
        rows.append([title, figures[0], f"{peer}: {figures[1]}", f"{ours.whole / theirs.whole:.3f}"])
    print_table("Whole process against whole process", ["Workload", "icx-sql", "Peer", "Ratio"], rows)


SECTIONS = {section.__name__: section for section in (processes, pages)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[2:] or SECTIONS:
            SECTIONS[name](Path(sys.argv[1]).absolute(), Path(folder))
