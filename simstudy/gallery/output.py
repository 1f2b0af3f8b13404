"""Drawing figures into a folder."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

from simstudy.gallery import NEEDS_DATA
from simstudy.gallery.wages import read_wages
from simstudy.report.style import house_style
from simstudy.store.files import write_atomically, write_csv
from simstudy.store.folder import claimed


def write_figures(names: Sequence[str], out: Path, data: Path | None = None) -> Iterator[str]:
    """Write each as PDF, PNG and CSV, and yield its name. A bad data file is refused first."""
    inputs = {} if data is None else {NEEDS_DATA: [read_wages(data)]}
    with claimed(out, "figures"):
        for name in names:
            with house_style():
                drawing = import_module(f"{__package__}.{name}").draw(*inputs.get(name, []))
                for kind in ("png", "pdf"):
                    write_atomically(out / f"{name}.{kind}", drawing.picture(kind))
            write_csv(drawing.numbers.convert_dtypes(), out / f"{name}.csv")
            yield name
