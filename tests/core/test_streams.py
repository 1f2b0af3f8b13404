import copy

import numpy as np
import pytest

from simstudy.core.streams import Stream


@pytest.mark.parametrize("seed", [0, 1, 2**32, 2**128 - 1, 2**128, 10**60, np.int64(7)])
def test_a_stream_is_numpys_own_for_its_key(seed):
    for block in 0, 1, 255, 256, 70_001, 2**32 - 1, 2**32, 10**10:
        key = 3, 20, 8, *divmod(block, 2**32)
        theirs = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
        ours = Stream.NOISE.generator(seed, block, 20, 8)
        assert ours.bit_generator.state == theirs.bit_generator.state
        for _ in range(2):
            assert ours.spawn(1)[0].random() == theirs.spawn(1)[0].random()
        assert copy.deepcopy(ours).spawn(1)[0].random() == theirs.spawn(1)[0].random()
