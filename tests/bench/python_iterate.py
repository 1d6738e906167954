"""Times escapade.iterate beside the PyOpenCL baseline, from NumPy array to NumPy array.

Usage: python_iterate.py WxH RUNS DEVICE_NAME
"""

import statistics
import sys
import time

import escapade
import numpy as np
import pyopencl_baseline as baseline

LIMIT = 10_000


def main():
    (width, height), runs, name = (
        baseline.size(sys.argv[1]),
        int(sys.argv[2]),
        sys.argv[3],
    )
    grid = baseline.make_grid(-0.7453 + 0.1127j, 615, width, height)
    iterate = baseline.iterator(baseline.find_device(name))
    calls = {
        "PyOpenCL": lambda points: iterate(points, LIMIT)[0],
        "escapade": lambda points: escapade.iterate(
            points, max_iter=LIMIT, device=name
        ),
        "cycles off": lambda points: escapade.iterate(
            points, max_iter=LIMIT, device=name, cycles=False
        ),
    }
    for label, points in [
        ("in order", grid),
        ("shuffled", np.random.default_rng(1).permutation(grid)),
    ]:
        times = {who: [] for who in calls}
        counts = {}
        for _ in range(runs + 1):
            for who, call in calls.items():
                start = time.perf_counter()
                fresh = call(points)
                times[who].append(1000 * (time.perf_counter() - start))
                counts[who] = fresh
        figures = [
            f"{who} {statistics.median(ms[1:]):.1f} ms" for who, ms in times.items()
        ]
        equal = (counts["PyOpenCL"] == counts["escapade"]).mean()
        print(f"  {label}: {', '.join(figures)}; {equal:.2%} of the counts are equal")


main()
