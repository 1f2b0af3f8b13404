"""The p-norms: their definition, their split over sub-vectors, and five inequalities."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

import numpy as np
from pydantic import Field

from simstudy.checks.check import Check, DataSets, Size, assume
from simstudy.checks.claims import Claim, agree, at_most_one
from simstudy.core.arrays import Vector
from simstudy.core.options import Number
from simstudy.core.streams import Stream
from simstudy.theory.norms import norm


@dataclass(frozen=True, kw_only=True)
class NormInequalities(Check):
    size: Annotated[Size, Field(ge=2)]
    order: Annotated[Number, Field(le=50)]
    data_sets: DataSets

    def check(self) -> None:
        assume(self.order >= 1, "order", f"{self.order:g}", "an order of 1 or more")

    def claims(self) -> Iterator[Claim]:
        rng = Stream.USER_DGP.generator(self.seed, columns=self.size)
        for _ in range(self.data_sets):
            a, b = rng.standard_t(3, (2, self.size))
            a[rng.permutation(self.size)[: self.size // 3]] = 0
            yield from self._identities(a)
            yield from self._inequalities(a, b)

    def _identities(self, a: Vector) -> Iterator[Claim]:
        p, sizes, half = self.order, np.abs(a), self.size // 2
        yield agree("‖a‖ₚ is (Σ|aⱼ|ᵖ)^(1/p)", norm(a, p), np.sum(sizes**p) ** (1 / p))
        yield agree("‖a‖₀ counts the non-zero entries", norm(a, 0), np.sum(a != 0))
        yield agree("‖a‖∞ is the largest", norm(a, np.inf), sizes.max())
        parts = norm(a[:half], p) ** p + norm(a[half:], p) ** p
        yield agree("‖a‖ₚᵖ adds up over sub-vectors", parts, norm(a, p) ** p)

    def _inequalities(self, a: Vector, b: Vector) -> Iterator[Claim]:
        """Each is the ratio of its sides: at most one in general, and one in its equality case."""
        p, signs = self.order, np.sign(a)
        q = p / (p - 1) if p > 1 else np.inf

        def holder(b: Vector, p: float, q: float) -> float:
            return float(abs(a @ b)) / (norm(a, p) * norm(b, q))

        def minkowski(b: Vector) -> float:
            return norm(a + b, p) / (norm(a, p) + norm(b, p))

        def falling(a: Vector) -> list[float]:
            norms = [norm(a, order) for order in sorted({1, 2, 3, p, np.inf})]
            return [later / earlier for earlier, later in pairwise(norms)]

        def sparsity(a: Vector) -> float:
            return norm(a, 1) / (norm(a, 2) * math.sqrt(norm(a, 0)))

        yield at_most_one("Hölder: |a'b| ≤ ‖a‖ₚ‖b‖_q", holder(b, p, q))
        yield agree("equal at b = sign(a)|a|ᵖ⁻¹", holder(signs * np.abs(a) ** (p - 1), p, q), 1)
        yield at_most_one("|a'b| ≤ ‖a‖₁‖b‖∞", holder(b, 1, np.inf))
        yield agree("equal at b = sign(a)", holder(signs, 1, np.inf), 1)
        yield at_most_one("Minkowski: ‖a+b‖ₚ ≤ ‖a‖ₚ + ‖b‖ₚ", minkowski(b))
        yield agree("equal at b = 2a", minkowski(2 * a), 1)
        yield at_most_one("‖a‖ₚ falls as p grows", max(falling(a)))
        yield agree("equal with one non-zero entry", falling(b * (b == b.max())), 1)
        yield at_most_one("‖a‖₁ ≤ ‖a‖₂·√‖a‖₀", sparsity(a))
        yield agree("equal with entries of one size", sparsity(signs), 1)
