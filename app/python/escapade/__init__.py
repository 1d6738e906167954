"""Renders escape-time fractals with OpenCL.

Each function takes scenes and then flags, as the command of its name does. A scene is
a path, the text of a scene file, or a Picture. A flag is spelled with _ for -.
`progress` is called about ten times a second, with a stage and the share of it done.
"""

import json
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._calls import Call, EscapadeWarning, Observer, run
from ._native import BadInput, FailedRun
from ._picture import Picture, colors_of
from ._request import Scene, request_of

__all__ = [
    "BadInput",
    "EscapadeWarning",
    "FailedRun",
    "Picture",
    "compare",
    "find",
    "iterate",
    "render",
    "zoom",
]
__version__ = _native.version

Counts = NDArray[np.int64]


def render(
    *scenes: Scene,
    device: str | int = "auto",
    progress: Observer | None = None,
    **flags: object,
) -> Picture:
    """Renders one picture, as in render("valley.png", zoom="1e30", size=(640, 360))."""
    with request_of(scenes, flags) as request:
        native = run(
            device, lambda it, control: it.render(request, False, control), progress
        )
    return Picture(native, device)


@overload
def iterate(
    points: ArrayLike,
    *scenes: Scene,
    report: Literal[False] = False,
    device: str | int = "auto",
    progress: Observer | None = None,
    **flags: object,
) -> Counts: ...
@overload
def iterate(
    points: ArrayLike,
    *scenes: Scene,
    report: Literal[True],
    device: str | int = "auto",
    progress: Observer | None = None,
    **flags: object,
) -> tuple[Counts, dict[str, Any]]: ...
def iterate(
    points: ArrayLike,
    *scenes: Scene,
    report: bool = False,
    device: str | int = "auto",
    progress: Observer | None = None,
    **flags: object,
) -> Counts | tuple[Counts, dict[str, Any]]:
    """Gives each point's count, in the points' shape, and with `report` the timings too.

    The limit is 1000 unless max_iter or a scene gives one. A NaN has the count 0.
    """
    given = np.asarray(points)
    if given.dtype.kind not in "biufc":
        raise TypeError(f"the points must be numbers, not {given.dtype}")
    flat = np.require(given, np.complex128, ["C", "A"]).reshape(-1)
    counts = np.empty(given.shape, np.int64)
    row_length = given.shape[-1] if given.ndim > 1 else 0
    with request_of(scenes, flags) as request:
        outcome = run(
            device,
            lambda it, control: it.iterate(
                request, flat, row_length, counts.reshape(-1), control
            ),
            progress,
        )
    if isinstance(points, np.ma.MaskedArray):
        counts = np.ma.MaskedArray(counts, points.mask, copy=True)
    return (counts[()], json.loads(outcome.text)) if report else counts[()]


def compare(
    *scenes: Scene,
    device: str | int = "auto",
    progress: Observer | None = None,
    **flags: object,
) -> list[dict[str, Any]]:
    """Times a view under lists of orders and the like, and gives the rows of --export-json."""
    with request_of(scenes, flags) as request:
        outcome = run(
            device, lambda it, control: it.compare(request, control), progress
        )
    return list(json.loads(outcome.text)["rows"])


def find(
    *scenes: Scene,
    device: str | int = "auto",
    progress: Observer | None = None,
    **flags: object,
) -> str:
    """Gives the text of the scene that `escapade find` prints."""
    with request_of(scenes, flags) as request:
        return run(device, lambda it, control: it.find(request, control), progress).text


def zoom(
    *scenes: Scene,
    device: str | int = "auto",
    progress: Observer | None = None,
    **flags: object,
) -> Iterator[NDArray[np.uint8 | np.uint16]]:
    """Yields the colors of a zoom's frames, one at a time. Leaving the loop cancels the rest."""
    room = threading.Semaphore(1)
    frame: Future[_native.Picture] = Future()

    def receive(_: int, picture: _native.Picture) -> None:
        room.acquire()
        if not frame.done():
            frame.set_result(picture)

    with (
        request_of(scenes, flags) as request,
        Call(
            device,
            lambda it, control: it.zoom(request, receive, control),
            progress,
            lambda: room.release(2),
        ) as call,
    ):
        while True:
            call.await_either(frame)
            if not frame.done():
                break
            picture, frame = frame.result(), Future()
            room.release()
            yield colors_of(picture)
        call.result()
