"""Shows the library's pictures as NumPy arrays."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._calls import run

Number = TypeVar("Number", bound=np.generic)


def colors_of(picture: _native.Picture) -> NDArray[np.uint8 | np.uint16]:
    levels = picture.colors.view(">u2" if picture.depth == 16 else "u1")
    return levels.reshape(picture.height, picture.width, -1)


class Picture:
    """A rendered picture. Its arrays are the renderer's own memory, from the top left."""

    def __init__(self, native: _native.DetailedPicture, device: str | int) -> None:
        self._height, self._width = native.height, native.width
        self._distance = native.distance
        self._device = device
        #: sRGB of shape (H, W, 3), or (H, W, 4) under interior="transparent".
        self.colors = colors_of(native)
        #: The steps taken at each pixel's center.
        self.counts = self._rows(native.counts)
        #: The counts with a fraction that makes them continuous, and NaN inside.
        self.smooth = self._rows(native.smooth)
        #: The period of the cycle that an interior orbit has reached, or 0.
        self.period = self._rows(native.periods)
        #: The orbit statistics that the look uses, by name.
        self.statistics = {
            name: self._rows(values) for name, values in native.statistics.items()
        }
        #: TOML that draws the picture again.
        self.scene = native.scene
        #: The figures of --report.
        self.report: dict[str, Any] = json.loads(native.report)

    @cached_property
    def distance(self) -> NDArray[np.float32]:
        """The distance to the set in pixels. Unless the look used it, its first use iterates again."""
        if self._distance.size:
            return self._rows(self._distance)
        again = _native.Request([], self.scene, {"samples": "1"})
        native = run(
            self._device, lambda it, control: it.render(again, True, control), None
        )
        return self._rows(native.distance)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a PNG that carries the scene."""
        if Path(path).suffix.lower() != ".png":
            raise _native.BadInput(
                f"cannot write {path}: a picture is saved as a PNG; end the name in .png"
            )
        self._as_native().save(path)

    def _rows(self, values: NDArray[Number]) -> NDArray[Number]:
        return values.reshape(self._height, self._width)

    def _as_native(self) -> _native.Picture:
        # NumPy may change an array's byte order when it is pickled.
        levels = np.ascontiguousarray(self.colors, self.colors.dtype.newbyteorder(">"))
        return _native.Picture(
            self._width,
            self._height,
            8 * levels.itemsize,
            levels.reshape(-1).view(np.uint8),
            self.scene,
        )

    def _repr_png_(self) -> bytes:
        return self._as_native().png()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.colors, dtype) if copy else np.asarray(self.colors, dtype)

    def __repr__(self) -> str:
        return f"<escapade.Picture {self._width}x{self._height}>"
