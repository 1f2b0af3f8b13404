"""The hardware, and which peers are installed at which versions."""

import platform
import re
import subprocess
from functools import cache
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import psutil
from threadpoolctl import threadpool_info

import simstudy
from benchmarks.settings import Settings

LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn")
PEERS = "glmnet", "SimDesign", "adelie", "hdmpy", "doubleml"


@cache
def peer_version(name: str, settings: Settings) -> str | None:
    """Return the peer's version, or None if it is not installed."""
    if name in ("hdmpy", "doubleml"):
        return version(name) if find_spec(name) else None
    if name == "adelie":
        code = "from importlib.metadata import version; print(version('adelie'))"
        command = [settings.adelie_python, "-c", code]
    else:
        code = f'cat(format(packageVersion("{name}")), paste0("(R ", getRversion(), ")"))'
        command = [settings.rscript, "-e", code]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def describe(settings: Settings) -> str:
    peers = {name: peer_version(name, settings) for name in PEERS}
    versions = {
        "simstudy": simstudy.__version__,
        "Python": platform.python_version(),
        **{name: version(name) for name in LIBRARIES},
        **peers,
    }
    lines = [
        f"- Hardware: {_processor()}, {psutil.cpu_count()} logical cores,"
        f" {psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}."
        f" BLAS runs on one thread, with these kernels: {_blas_kernels()}.",
        f"- Versions: {', '.join(f'{name} {at}' for name, at in versions.items() if at)}.",
        "- Times are medians over rounds. A ratio's brackets hold its least and greatest round.",
    ]
    if missing := [name for name in peers if not peers[name]]:
        lines.append(
            f"- **Not installed, so not timed:** {', '.join(missing)}. See benchmarks/README.md."
        )
    if settings.quick:
        lines.append("- **A quick run:** the counts are tiny, so no target is judged.")
    return "\n".join(lines)


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.exists() and re.search(r"model name\s*: (.+)", cpuinfo.read_text())
    return model[1] if model else platform.processor() or platform.machine()


def _blas_kernels() -> str:
    """OpenBLAS can be held to older instructions, which would flatter our own kernels."""
    import_module("numpy")
    libraries = [library for library in threadpool_info() if library["user_api"] == "blas"]
    return ", ".join({library.get("architecture", "default") for library in libraries})
