#!/usr/bin/env python3
"""The Mandelbrot set the usual PyOpenCL way, as a baseline for escapade.

NumPy makes the grid and may shuffle it, an ElementwiseKernel iterates it in cdouble
arithmetic, and Pillow writes the PNG. The geometry and the counts are escapade's.
It prints one line of JSON. total_ms runs from reading the flags to the last byte.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from numpy.typing import NDArray
from PIL import Image
from pyopencl.elementwise import ElementwiseKernel

Points = NDArray[np.complex128]
Counts = NDArray[np.int32]

ARGUMENTS = "const cdouble_t *points, int *counts, int max_iter"
PREAMBLE = "#define PYOPENCL_DEFINE_CDOUBLE\n#include <pyopencl-complex.h>\n"
OPERATION = """
    const cdouble_t c = points[i];
    cdouble_t z = c;
    int count = 0;
    while (count < max_iter && cdouble_abs_squared(z) <= 4) {
        z = cdouble_add(cdouble_mul(z, z), c);
        ++count;
    }
    counts[i] = count
"""


def point(text: str) -> complex:
    real, imaginary = text.split(",")
    return complex(float(real), float(imaginary))


def count(text: str) -> int:
    value = float(text)
    if not 1 <= value < 2**31:
        raise ValueError(text)
    return int(value)


def size(text: str) -> tuple[int, int]:
    width, height = text.split("x")
    return count(width), count(height)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--center", type=point, default="-0.5,0", help="write it as --center=RE,IM")
    add("--zoom", type=float, default=1.333, help="the view is 4/ZOOM high")
    add("--max-iter", type=count, default=1000)
    add("--size", type=size, default="1920x1080", metavar="WxH")
    add("--shuffle", action="store_true", help="iterate the pixels in random order")
    add("--seed", type=int, default=1, help="of the shuffle")
    add("--device-name", default="", help="part of a name (a GPU, else any device)")
    add("--counts", type=Path, metavar="FILE.npy", help="also write the counts")
    add("-o", "--output", type=Path, default="baseline.png", metavar="FILE.png")
    return parser


def find_device(name: str) -> cl.Device | None:
    devices = [each for it in cl.get_platforms() for each in it.get_devices()]
    matches = [each for each in devices if name.lower() in each.name.lower()]
    return max(matches, key=lambda each: each.type & cl.device_type.GPU, default=None)


def make_grid(center: complex, zoom: float, width: int, height: int) -> Points:
    spacing = 4 / (zoom * height)
    across = center.real + spacing * (np.arange(width) + 0.5 - width / 2)
    down = center.imag + spacing * (height / 2 - np.arange(height) - 0.5)
    return np.asarray(across + 1j * down[:, np.newaxis], np.complex128).ravel()


def iterator(device: cl.Device) -> Callable[[Points, int], tuple[Counts, float]]:
    """Its result returns the counts, and the kernel's milliseconds by device events."""
    context = cl.Context([device])
    profiling = cl.command_queue_properties.PROFILING_ENABLE
    queue = cl.CommandQueue(context, properties=profiling)
    kernel = ElementwiseKernel(
        context, ARGUMENTS, OPERATION, "escape", preamble=PREAMBLE
    )

    def iterate(points: Points, max_iter: int) -> tuple[Counts, float]:
        counts = cl_array.empty(queue, points.shape, np.int32)
        event = kernel(cl_array.to_device(queue, points), counts, np.int32(max_iter))
        event.wait()
        return counts.get(), (event.profile.end - event.profile.start) / 1e6

    return iterate


def write_picture(counts: Counts, max_iter: int, path: Path) -> None:
    phases = np.log1p(np.arange(max_iter + 1))[:, np.newaxis] * 2 + [0.0, 0.6, 1.2]
    palette = (127.5 + 127.5 * np.cos(phases)).astype(np.uint8)
    palette[max_iter] = 0
    Image.fromarray(palette[counts]).save(path)


def main() -> None:
    start = time.perf_counter()
    parser = make_parser()
    flags = parser.parse_args()
    device = find_device(flags.device_name)
    if device is None:
        parser.error(f"--device-name {flags.device_name}: no device has that name")

    width, height = flags.size
    points = make_grid(flags.center, flags.zoom, width, height)
    if flags.shuffle:
        order = np.random.default_rng(flags.seed).permutation(points.size)
        shuffled, kernel_ms = iterator(device)(points[order], flags.max_iter)
        counts = np.empty_like(shuffled)
        counts[order] = shuffled
    else:
        counts, kernel_ms = iterator(device)(points, flags.max_iter)
    rows = counts.reshape(height, width)
    write_picture(rows, flags.max_iter, flags.output)
    total_ms = (time.perf_counter() - start) * 1e3

    if flags.counts:
        np.save(flags.counts, rows.astype("<i8"))
    report = {
        "device": device.name,
        "iterations": int(counts.sum(dtype=np.int64)),
        "kernel_ms": kernel_ms,
        "total_ms": total_ms,
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
