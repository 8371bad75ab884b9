"""How soon the page shows a large fabric. tests/web/first_picture.mjs does the measuring."""
import os
import subprocess
from pathlib import Path
from typing import Iterator

from row import Row, at_most

SCRIPT = Path(__file__).resolve().parents[1] / "web" / "first_picture.mjs"


def rows(binary: Path) -> Iterator[Row]:
    printed = subprocess.run(["node", str(SCRIPT), "fattree:40x28"], check=True, text=True,
                             env={**os.environ, "IBATLAS_BINARY": str(binary)},
                             stdout=subprocess.PIPE).stdout
    yield at_most("First picture in the browser, 11,200 adapters", float(printed), 2, " s")
