"""The tables that are measured. Each function returns a source and its spec."""

import subprocess
import sys
from pathlib import Path


def scaled(data: Path, scratch: Path, rows: int) -> tuple[Path, Path]:
    path = scratch / f"scaled_{rows}.parquet"
    if not path.exists():
        subprocess.run([sys.executable, data / "scale.py", str(rows), path], check=True)
    return path, data / "scaled.toml"
