from collections import Counter

import numpy as np

from somsim.kernels.shuffle import permutations


def test_every_order_is_equally_likely():
    counts = Counter(map(tuple, permutations(np.random.default_rng(0), 24_000, 4).tolist()))
    assert all(sorted(order) == [0, 1, 2, 3] for order in counts)
    assert len(counts) == 24
    assert 880 < min(counts.values()) <= max(counts.values()) < 1120
