"""A cache line of numbers as one value, which compiles to the processor's vector registers.

Loops here are short, and the compiler's own vectoriser leaves most of a short loop scalar. Lanes
also fix the order of every sum. They are loaded and stored whole, so arrays need room to spare.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import models, register_model

from simstudy.solvers.compiler import HAS_AVX512, intrinsic
from simstudy.solvers.simd.pointers import LINE

LANES = LINE // 8  # of doubles
# The running sums that fit in the registers at once. Their number changes no result.
SUMS = LANES if HAS_AVX512 else LANES // 2


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.count = dtype, 8 * LINE // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        number = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(number, kind.count))


@intrinsic
def load(typing: Any, x: Any, j: Any) -> Any:
    """x[j], x[j + 1], …"""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        return builder.load(_address(builder, arguments, vector), align=4)

    return Lanes(x.dtype)(x, types.intp), lower


@intrinsic
def store(typing: Any, x: Any, j: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(builder, arguments, arguments[2].type), align=4)

    return types.none(x, types.intp, Lanes(x.dtype)), lower


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """The number in every lane."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        first = builder.insert_element(vector(None), arguments[0], ir.IntType(32)(0))
        return _shuffled(builder, first, [0] * vector.count)

    return Lanes(number)(number), lower


@intrinsic
def lane(typing: Any, lanes: Any, k: Any) -> Any:
    return lanes.dtype(lanes, types.intp), lambda _, builder, __, at: builder.extract_element(*at)


@intrinsic
def times(typing: Any, a: Any, b: Any) -> Any:
    return a(a, a), lambda _, builder, __, factors: builder.fmul(*factors)


@intrinsic
def plus_product(typing: Any, start: Any, a: Any, b: Any) -> Any:
    """start + a·b, rounded once where the processor can."""
    return a(a, a, a), lambda _, builder, __, terms: _fused(builder, *terms)


@intrinsic
def minus_product(typing: Any, start: Any, a: Any, b: Any) -> Any:
    """start − a·b. Let a be the one that is spread: negating that would cost two more steps."""
    return a(a, a, a), lambda _, builder, __, t: _fused(builder, t[0], t[1], builder.fneg(t[2]))


@intrinsic
def plus_pair_products(typing: Any, start: Any, a: Any, b: Any) -> Any:
    """start + a₀·b₀ + a₁·b₁, where each 32-bit lane of a and b holds two 16-bit integers."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        count = 2 * arguments[0].type.count
        short, long = (ir.VectorType(ir.IntType(bits), count) for bits in (16, 32))
        products = builder.mul(
            *(builder.sext(builder.bitcast(x, short), long) for x in arguments[1:])
        )
        halves = (_shuffled(builder, products, range(half, count, 2)) for half in (0, 1))
        return builder.add(arguments[0], builder.add(*halves))

    return a(a, a, a), lower


@intrinsic
def any_exceeds(typing: Any, a: Any, limit: Any) -> Any:
    """Whether |a| > limit in any lane."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sizes = _called(builder, "fabs", arguments[0])
        return _any(builder, builder.fcmp_ordered(">", sizes, arguments[1]))

    return types.boolean(a, a), lower


@intrinsic
def any_negative(typing: Any, a: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _any(builder, builder.fcmp_ordered("<", arguments[0], arguments[0].type(None)))

    return types.boolean(a), lower


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    """The sum of the lanes, by halves."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (value,) = arguments
        while half := value.type.count // 2:
            halves = (_shuffled(builder, value, range(at, at + half)) for at in (0, half))
            value = builder.fadd(*halves)
        return builder.extract_element(value, ir.IntType(32)(0))

    return lanes.dtype(lanes), lower


@intrinsic
def registers(typing: Any, value: Any) -> Any:
    """LANES copies of a value. A loop over range(LANES) unrolls, so they stay out of memory."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = cgutils.alloca_once(builder, ir.ArrayType(arguments[0].type, LANES))
        builder.store(cgutils.pack_array(builder, [*arguments] * LANES), array)
        return cgutils.gep(builder, array, 0, 0)

    return types.CPointer(value)(value), lower


def _address(builder: Any, arguments: Any, vector: Any) -> Any:
    x, j = arguments[:2]
    return builder.bitcast(builder.gep(x, [j]), vector.as_pointer())


def _any(builder: Any, flags: Any) -> Any:
    return cgutils.is_not_null(builder, builder.bitcast(flags, ir.IntType(flags.type.count)))


def _shuffled(builder: Any, value: Any, order: Any) -> Any:
    return builder.shuffle_vector(value, value, ir.VectorType(ir.IntType(32), len(order))([*order]))


def _fused(builder: Any, start: Any, a: Any, b: Any) -> Any:
    return _called(builder, "fmuladd", a, b, start)


def _called(builder: Any, operation: str, *vectors: Any) -> Any:
    vector = vectors[0].type
    name = f"llvm.{operation}.v{vector.count}{vector.element.intrinsic_name}"
    kind = ir.FunctionType(vector, [vector] * len(vectors))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), vectors)
