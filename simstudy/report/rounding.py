"""Numbers written to the digits that their Monte Carlo errors support."""

import math
from decimal import Decimal

NEGLIGIBLE = 1e-10  # an error this small beside its value is floating-point noise
Z95 = 1.959964  # standard errors in half of a 95% interval


def with_error(value: float, mcse: float, digits: int | None = None) -> tuple[str, str]:
    """Return the value and its error, to `digits` decimals or to those that the error supports."""
    if not math.isfinite(value):
        return str(value), ""
    if digits is not None:
        return f"{value:z.{digits}f}", "?" if math.isnan(mcse) else f"{mcse:.{digits}f}"
    if not math.isfinite(mcse):
        return significant(value, 3, keep_zeros=True), "inf" if mcse > 0 else "?"
    if mcse <= NEGLIGIBLE * abs(value):
        return significant(value, 6), "0"
    place = last_place(mcse)
    rounded, error = _round(value, place), _round(mcse, place)
    exponent = _shared_exponent(max(abs(rounded), error))
    return _write(rounded, exponent), _write(error, exponent)


def exact_beside(exact: float, value: float, mcse: float) -> str:
    """A closed form, with the digits needed to compare it with its estimate."""
    if not math.isfinite(exact):
        return "" if math.isnan(exact) else str(exact)
    if math.isfinite(mcse) and mcse > NEGLIGIBLE * abs(value):
        return with_error(exact, mcse)[0]
    return significant(exact, 6) if math.isfinite(mcse) else significant(exact, 3, keep_zeros=True)


def last_place(mcse: float) -> int:
    """The power of ten of the error's first digit, or of its second if it starts with 1 or 2."""
    leading, exponent = f"{mcse:.1e}".split("e")
    return int(exponent) - (float(leading) < 3)


def significant(number: float, digits: int, keep_zeros: bool = False) -> str:
    rounded = Decimal(f"{number:{'#' * keep_zeros}.{digits}g}")
    return _write(rounded, _shared_exponent(abs(rounded)))


def _round(number: float, place: int) -> Decimal:
    return Decimal(number).quantize(Decimal(1).scaleb(place))


def _shared_exponent(size: Decimal) -> int:
    return 0 if size == 0 or -4 <= size.adjusted() < 6 else size.adjusted()


def _write(number: Decimal, exponent: int) -> str:
    return f"{number.scaleb(-exponent):zf}" + (f"e{exponent}" if exponent else "")
