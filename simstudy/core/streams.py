"""Random streams, each named by what it is for and by the sizes that it needs."""

from enum import IntEnum

from numpy.random import PCG64, Generator, SeedSequence

from simstudy.core.seeding import seed_sequence


class Stream(IntEnum):
    """These numbers are part of every result: never change or reuse one."""

    X = 1
    BETA = 2
    NOISE = 3
    FOLDS = 4
    SCALE = 5
    USER_DGP = 6
    USER_CODE = 7
    VALIDATION = 8
    TEST = 9
    METHOD = 10
    BOOTSTRAP = 11
    TREATMENT = 12

    def generator(self, seed: int, block: int = 0, rows: int = 0, columns: int = 0) -> Generator:
        # A key of fixed length, in 32-bit words, so that no two keys can run together.
        key = (int(self), rows, columns, block >> 32, block & 0xFFFFFFFF)
        return Generator(
            PCG64(seed_sequence(seed, key) if block else SeedSequence(seed, spawn_key=key))
        )
