import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def test_every_benchmark_can_be_imported():
    """Nothing else in the suite would notice a name that they have lost."""
    names = (f"benchmarks.{path.stem}" for path in ROOT.glob("benchmarks/[a-z]*.py"))
    subprocess.run([sys.executable, "-c", f"import {', '.join(names)}"], cwd=ROOT, check=True)
