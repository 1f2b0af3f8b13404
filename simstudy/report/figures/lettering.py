"""Labels as matplotlib draws them, measured and folded to fit their room."""

import re
from functools import lru_cache

from matplotlib import rcParams
from matplotlib.cbook import is_math_text
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser
from matplotlib.textpath import TextToPath

from simstudy.report.labels import Label
from simstudy.report.latex_text import as_text, in_segments
from simstudy.report.style import plain

MOST_LINES = 3
# A formula is never broken. A value stays with its equals sign, and a short parenthesis whole.
_WORD = re.compile(r"(?:\\\$|\$(?:\\.|[^$\\])*\$|= |\([^()$]{1,16}\)|\S)+")
_LETTER = re.compile(r"\\\$|\$(?:\\.|[^$\\])*\$|.")
_SYLLABLE = re.compile(r"(?=.)(?:\\\$|\$(?:\\.|[^$\\])*\$|[^-_. ])*[-_. ]?")
_HINTING = 1.04  # letters in a bitmap can be so much wider than their outlines


def small() -> float:
    """Return the size in points of all text but the axes' names."""
    return float(rcParams["legend.fontsize"])


def line_height(size: float | None = None) -> float:
    return 1.25 * (size or small()) / 72


def drawn(label: Label | str) -> str:
    """Return matplotlib's source for a label. A formula that it cannot set is shown as text."""
    return Label.of(label).render(
        plain, lambda tex: in_segments(tex, lambda text: plain(as_text(text)), _formula)
    )


def inches(text: str, size: float | None = None) -> float:
    """Return the width of the longest line of matplotlib's source."""
    return max(map(_ems, text.split("\n"))) * (size or small()) / 72


def depth(text: str, size: float | None = None) -> float:
    return (text.count("\n") + 1) * line_height(size) if text else 0


def longest_word(label: Label) -> float:
    return max(map(inches, _WORD.findall(drawn(label))), default=0)


def folded(
    label: Label | str, room: float, size: float | None = None, most: int = MOST_LINES
) -> str:
    """Return a label on a few lines that fit the room. If it is too long, its middle goes."""
    lines: list[str] = []
    for word in _WORD.findall(drawn(label)):
        pieces = _pieces(word, room, size)
        for gap, piece in zip([" ", *[""] * len(pieces)], pieces, strict=False):
            if lines and inches(lines[-1] + gap + piece, size) <= room:
                lines[-1] += gap + piece
            else:
                lines.append(piece)
    if len(lines) > most:
        lines = [*lines[: most - 1], "…" + "".join(_LETTER.findall(lines[-1]))]
    return "\n".join(lines)


def _pieces(word: str, room: float, size: float | None) -> list[str]:
    """Break a long word after its hyphens, dots and spaces, or else between its letters."""
    if inches(word, size) <= room:
        return [word]
    parts = _SYLLABLE.findall(word)
    return [
        p
        for part in parts
        for p in ([part] if inches(part, size) <= room else _LETTER.findall(part))
    ]


def _formula(source: str) -> str:
    try:
        MathTextParser("path").parse(source)
    except ValueError:
        return plain(as_text(source))
    return source


@lru_cache(maxsize=4096)
def _ems(line: str) -> float:
    is_math = is_math_text(line)
    text, font = line if is_math else line.replace(r"\$", "$"), FontProperties(size=100)
    width, _, _ = TextToPath().get_text_width_height_descent(text or " ", font, is_math)
    return _HINTING * width / 100
