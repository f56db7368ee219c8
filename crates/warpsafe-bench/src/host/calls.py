"""Times saxpy from Python. Each line is a case, then our microseconds and those of CuPy's RawKernel."""

import statistics
import time
from collections.abc import Callable
from functools import partial

import cupy
import numpy
import tensor_kernels
import torch

SAMPLES = 15
RAW = cupy.RawKernel(
    """extern "C" __global__ void saxpy(float a, const float* __restrict__ x, float* __restrict__ y, size_t n) {
        for (size_t i = blockIdx.x * (size_t)256 + threadIdx.x; i < n; i += gridDim.x * (size_t)256) y[i] += a * x[i];
    }""",
    "saxpy",
)


def clock(work: Callable[[], object], runs: int) -> float:
    start = time.perf_counter()
    for _ in range(runs):
        work()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / runs * 1e6


for length, runs in [(1024, 1000), (2**24, 50)]:
    x, y = cupy.ones(length, "float32"), cupy.ones(length, "float32")
    theirs = partial(RAW, (length // 1024,), (256,), (numpy.float32(2), x, y, numpy.uint64(length)))
    for library, arrays in [("CuPy", (x, y)), ("PyTorch", (torch.from_dlpack(x), torch.from_dlpack(y)))]:
        ours = partial(tensor_kernels.saxpy, 2.0, *arrays)
        samples = [(clock(ours, runs), clock(theirs, runs)) for _ in range(SAMPLES)]
        print(f"python, {library}/saxpy of {length}", *map(statistics.median, zip(*samples, strict=True)), sep="\t")
