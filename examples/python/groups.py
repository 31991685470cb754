"""Finds the median of each group of readings. The arrays could as well be PyTorch's or CuPy's, on a GPU.

It prints, among other things: medians: [10. 20. 30.]
"""

import headrace
import numpy as np

random = np.random.default_rng(1)
groups = random.integers(0, 3, 100_000)
readings = 10 * (groups + 1) + random.uniform(-1, 1, len(groups))

groups, readings = headrace.sort_pairs(groups, readings)
offsets = headrace.scan(np.bincount(groups, minlength=4), exclusive=True)
readings = headrace.sort(readings, segments=offsets)

print("medians:", readings[(offsets[:-1] + offsets[1:]) // 2].round())
print("highest:", headrace.top_k(readings, 3).values)
