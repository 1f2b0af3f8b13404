"""NumPy's SeedSequence for many keys at once, since making one costs more than a small fit.

A key's last word is the last that NumPy mixes in, and in a run of replications only that word
differs. So NumPy mixes the others once, and its remaining steps are done here on whole arrays.
"""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.random import SeedSequence
from numpy.random.bit_generator import ISpawnableSeedSequence

RUN = 256  # keys that are seeded together
# The constants of SeedSequence, whose output NumPy promises never to change.
HASH_IN, HASH_OUT = (0x43B0D7E5, 0x931E8875), (0x8B51F9DD, 0x58F38DED)
MIX = np.uint32(0xCA01F9DD), np.uint32(0x4973F715)


class ReadySeedSequence(ISpawnableSeedSequence):
    """Holds the state that PCG64 asks for, and leaves all else to the real SeedSequence."""

    def __init__(self, seed: int, key: tuple[int, ...], state: Any) -> None:
        self._seed, self._key, self._state = seed, key, state

    @cached_property
    def _real(self) -> SeedSequence:
        return SeedSequence(self._seed, spawn_key=self._key)

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        if n_words == 4 and dtype is np.uint64:
            return self._state
        return self._real.generate_state(n_words, dtype)

    def spawn(self, n_children: int) -> Any:
        return self._real.spawn(n_children)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def __reduce__(self) -> Any:
        return self._real.__reduce__()


def seed_sequence(seed: int, key: tuple[int, ...]) -> Any:
    """Return the equal of SeedSequence(seed, spawn_key=key), for a key of 32-bit words."""
    return ReadySeedSequence(seed, key, _states(seed, key[:-1], key[-1] // RUN)[key[-1] % RUN])


@lru_cache(maxsize=32)
def _states(seed: int, start: tuple[int, ...], run: int) -> list[Any]:
    pool = SeedSequence(seed, spawn_key=start).pool
    words_so_far = max(4, -(-int(seed).bit_length() // 32)) + len(start)
    last = np.arange(run * RUN, (run + 1) * RUN).astype(np.uint32)[:, None]
    pools = MIX[0] * pool - MIX[1] * _hashed(last, HASH_IN, 4 * words_so_far, 4)
    pools ^= pools >> 16
    states = _hashed(np.tile(pools, 2), HASH_OUT, 0, 8).astype("<u4").view("<u8").astype(np.uint64)
    states.setflags(write=False)
    return list(states)


def _hashed(words: Any, constants: tuple[int, int], first: int, count: int) -> Any:
    """Hash each column with the next of a sequence of multipliers, from the `first` of them."""
    start, step = constants
    powers = (start * pow(step, first + k, 2**32) % 2**32 for k in range(count + 1))
    multipliers = np.fromiter(powers, np.uint32)
    words = (words ^ multipliers[:-1]) * multipliers[1:]
    return words ^ (words >> 16)
