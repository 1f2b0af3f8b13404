"""The released version, unpacked from the repository's history beside the working tree."""

import subprocess
import tarfile
from io import BytesIO
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.settings import CHECKOUT, BenchmarkError, Settings

COMMIT = "d851b37"  # 0.1.0
NAME = "0.1.0"


def environment(settings: Settings) -> dict[str, str]:
    """Return the variables under which Python imports the release, and unpack it if need be."""
    folder = settings.releases / COMMIT
    if not folder.exists():
        archive = subprocess.run(["git", "archive", COMMIT], cwd=CHECKOUT, capture_output=True)
        if archive.returncode:
            raise BenchmarkError(f"this checkout lacks commit {COMMIT}: fetch its whole history.")
        settings.releases.mkdir(parents=True, exist_ok=True)
        unfinished = Path(mkdtemp(dir=settings.releases))
        with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
            files.extractall(unfinished, filter="data")
        unfinished.rename(folder)
    return {"PYTHONPATH": str(folder)}
