"""Drawing figures into a folder."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

from simstudy.gallery import NEEDS_DATA
from simstudy.gallery.wages import read_wages
from simstudy.report.style import house_style
from simstudy.store.files import as_csv
from simstudy.store.folder import claimed, write_files


def write_figures(
    names: Sequence[str], out: Path, data: Path | None = None
) -> Iterator[tuple[str, list[Path]]]:
    """Write each as PDF, PNG and CSV, and yield its name with the files that were left alone."""
    inputs = {} if data is None else {NEEDS_DATA: [read_wages(data)]}  # a bad file is refused first
    with claimed(out, "figures"):
        for name in names:
            with house_style():
                drawing = import_module(f"{__package__}.{name}").draw(*inputs.get(name, []))
                files = {f"{name}.{kind}": drawing.picture(kind) for kind in ("png", "pdf")}
            files[f"{name}.csv"] = as_csv(drawing.numbers.convert_dtypes())
            yield name, write_files(out, files, group=name)
