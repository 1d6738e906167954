"""Spells scenes and keyword arguments as the command line would get them."""

import numbers
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np

from . import _native


class HasScene(Protocol):
    @property
    def scene(self) -> str: ...


Scene = str | os.PathLike[str] | HasScene


def text_of(value: object, separator: str = ",") -> str:
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    if isinstance(value, numbers.Complex) and not isinstance(value, numbers.Real):
        return f"{float(value.real)!r},{float(value.imag)!r}"
    if isinstance(value, Mapping):
        return ",".join(f"{name}={text_of(each)}" for name, each in value.items())
    if isinstance(value, list | tuple | range):
        return separator.join(text_of(each) for each in value)
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def palette_of(rows: object) -> list[str]:
    """Takes rows of red, green and blue, as floats up to 1 or whole numbers up to 255."""
    colors = np.asarray(rows)
    if colors.dtype.kind == "f":
        colors = np.rint(colors * 255)
    if colors.shape[1] not in (3, 4) or not ((colors >= 0) & (colors <= 255)).all():
        raise _native.BadInput(
            "palette: give rows of red, green and blue, as floats from 0 to 1 "
            "or as whole numbers from 0 to 255"
        )
    return ["#" + color[:3].tobytes().hex() for color in colors.astype(np.uint8)]


def settings_of(flags: Mapping[str, object]) -> dict[str, str]:
    """Leaves out None. A trailing _ is dropped, so that `from_` stands for --from."""
    settings = {}
    for key, value in flags.items():
        value = value.tolist() if isinstance(value, np.ndarray) else value
        name = key.rstrip("_").replace("_", "-")
        if (
            name in ("center", "julia", "trap-center")
            and isinstance(value, numbers.Real)
            and not isinstance(value, bool)
        ):
            value = (value, 0)
        if name == "palette" and np.ndim(np.asarray(value, object)) == 2:
            value = palette_of(value)
        is_size = name in ("size", "tile") and np.asarray(value).dtype.kind in "iu"
        if value is not None:
            settings[name] = text_of(value, "x" if is_size else ",")
    return settings


def text_in(scene: Scene) -> str | None:
    """Gives a scene's text, or None for a path. Text has a line break or an = in it."""
    if isinstance(scene, os.PathLike):
        return None
    if isinstance(scene, str):
        is_text = "\n" in scene or ("=" in scene and not os.path.exists(scene))
        return scene if is_text else None
    if not hasattr(scene, "scene"):
        raise TypeError(
            f"a scene is a path, a text or a Picture, not {type(scene).__name__}"
        )
    return scene.scene


@contextmanager
def request_of(
    scenes: Sequence[Scene], flags: Mapping[str, object]
) -> Iterator[_native.Request]:
    """The library takes one text, after all files, so any earlier text becomes a file."""
    files, last = [], ""
    with ExitStack() as stack:
        for number, scene in enumerate(scenes, 1):
            text = text_in(scene)
            if text is None:
                files.append(text_of(scene))
            elif number == len(scenes):
                last = text
            else:
                path = Path(
                    stack.enter_context(tempfile.TemporaryDirectory()),
                    f"scene {number}",
                )
                path.write_text(text, encoding="utf-8")
                files.append(str(path))
        yield _native.Request(files, last, settings_of(flags))
