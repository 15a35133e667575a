"""Arrays, Pillow's images and files, as the inputs of a shader."""

import os
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import Error

StrPath: TypeAlias = str | os.PathLike[str]
Filter: TypeAlias = Literal["nearest", "linear", "mipmap"]
Wrap: TypeAlias = Literal["clamp", "repeat", "mirror"]


@runtime_checkable
class PillowImage(Protocol):
    """As much of `PIL.Image.Image` as is needed, so that Pillow need not be installed."""

    @property
    def mode(self) -> str: ...

    def getbands(self) -> tuple[str, ...]: ...

    def convert(self, mode: str, /) -> Any: ...


Source: TypeAlias = ArrayLike | PillowImage | StrPath


class Media:
    """A picture, a clip or a sound that is read once, for many calls, and how it is sampled.

    `source` is an array, one of Pillow's images, or the path of a file, of a folder or of frames such as "in/%04d.png".
    `filter` and `wrap` are the host's unless they are given. `fps` is the rate of numbered frames. An array is copied,
    so later changes to it are not seen.
    """

    __module__ = "screentone"

    def __init__(
        self,
        source: Source,
        filter: Filter | None = None,
        wrap: Wrap | None = None,
        *,
        fps: float | None = None,
        ffmpeg: StrPath = "ffmpeg",
    ) -> None:
        kept = os.path.abspath(source) if isinstance(source, str | os.PathLike) else _array(source).copy()
        self._recipe = (kept, filter, wrap, fps, ffmpeg)
        self._native = prepare(kept, ffmpeg, fps).sampled(filter, wrap)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._recipe

    def __setstate__(self, recipe: tuple[Any, ...]) -> None:
        source, filter, wrap, fps, ffmpeg = recipe
        Media.__init__(self, source, filter, wrap, fps=fps, ffmpeg=ffmpeg)


Input: TypeAlias = Source | Media


def prepare(source: Input, ffmpeg: StrPath, fps: float | None, *, lend: bool = False) -> _native.Media:
    """With `lend` an array is read in place, for as long as the result is kept."""
    if isinstance(source, Media):
        return source._native
    if isinstance(source, str | os.PathLike):
        return _native.Media.open(source, ffmpeg, fps)
    return (_native.Media.lending if lend else _native.Media.from_array)(_array(source))


def _array(source: object) -> NDArray[Any]:
    """An array of rows, columns and channels in one of the three types. It is copied only if it must change."""
    try:
        array = np.asarray(source) if isinstance(source, np.ndarray) else _foreign(source)
    except ValueError as error:
        raise Error(f"an input is no array: {error}") from None
    if array.ndim == 2:
        array = array[..., np.newaxis]
    if array.ndim != 3 or not 1 <= array.shape[2] <= 4:
        given = f"the shape {array.shape}" if array.ndim else f"a {type(source).__name__}"
        raise Error(f"a picture is (height, width) or (height, width, 1 to 4 channels), and not {given}")
    if array.dtype.kind == "b":
        return np.where(array, np.uint8(255), np.uint8(0))
    if array.dtype.kind == "f":
        return np.require(array, np.float32, "A")
    if array.dtype.kind == "u" and array.dtype.itemsize <= 2:
        return np.require(array, array.dtype.newbyteorder("="), "A")
    raise Error(f"a picture is of uint8, uint16 or floats, and not {array.dtype}, whose full scale is unknown")


def _foreign(source: object) -> NDArray[Any]:
    if not isinstance(source, PillowImage):
        return np.asarray(source)
    if source.mode == "I":
        # Pillow opens some 16-bit files in this mode.
        return np.asarray(source).clip(0, 65535).astype(np.uint16)
    has_key_colour = "transparency" in getattr(source, "info", {})
    is_plain = source.mode in ("L", "LA", "RGB", "RGBA") and not has_key_colour
    if is_plain or source.mode == "F" or source.mode.startswith("I;16"):
        return np.asarray(source)
    return np.asarray(source.convert("RGBA"))
