from collections.abc import Callable
from os import PathLike

import numpy as np
from numpy.typing import NDArray

version: str

class BadInput(ValueError): ...
class FailedRun(RuntimeError): ...

class Request:
    def __init__(
        self, files: list[str], scene: str, settings: dict[str, str], /
    ) -> None: ...

class Control:
    def status(self) -> tuple[str, float]: ...
    def stop(self) -> None: ...

class Picture:
    width: int
    height: int
    depth: int
    scene: str
    report: str
    warnings: list[str]
    colors: NDArray[np.uint8]
    counts: NDArray[np.int64]
    def __init__(
        self,
        width: int,
        height: int,
        depth: int,
        colors: NDArray[np.uint8],
        scene: str,
        /,
    ) -> None: ...
    def png(self) -> bytes: ...
    def save(self, path: str | PathLike[str], /) -> None: ...

class DetailedPicture(Picture):
    smooth: NDArray[np.float64]
    distance: NDArray[np.float32]
    periods: NDArray[np.uint32]
    statistics: dict[str, NDArray[np.float32]]

class Outcome:
    text: str
    warnings: list[str]

class Renderer:
    def __init__(self, device: str, /) -> None: ...
    def render(
        self, request: Request, with_distance: bool, control: Control, /
    ) -> DetailedPicture: ...
    def iterate(
        self,
        request: Request,
        points: NDArray[np.complex128],
        row_length: int,
        counts: NDArray[np.int64],
        control: Control,
        /,
    ) -> Outcome: ...
    def compare(self, request: Request, control: Control, /) -> Outcome: ...
    def find(self, request: Request, control: Control, /) -> Outcome: ...
    def zoom(
        self,
        request: Request,
        receiver: Callable[[int, Picture], None],
        control: Control,
        /,
    ) -> Outcome: ...
