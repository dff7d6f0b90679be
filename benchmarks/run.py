"""Measure icx-sql and its peers in one run on the same cores: python benchmarks/run.py DATA_FOLDER [SECTION]..."""

import sys
import tempfile
from pathlib import Path

from engines import postgres, spark, spark_cluster
from pages import pages
from repair import fixout_speed, fixout_study
from search import five_million, growth, peers, resources, shapes

USUAL = (peers, growth, resources, shapes, pages)
SLOW = (five_million, postgres, spark, spark_cluster, fixout_study, fixout_speed)
SECTIONS = {section.__name__: section for section in (*USUAL, *SLOW)}

if __name__ == "__main__":
    if len(sys.argv) < 2 or set(sys.argv[2:]) - set(SECTIONS):
        sys.exit(f"{__doc__}\nSections: {', '.join(SECTIONS)}")
    with tempfile.TemporaryDirectory() as folder:
        for section in [SECTIONS[name] for name in sys.argv[2:]] or USUAL:
            section(Path(sys.argv[1]).absolute(), Path(folder))
