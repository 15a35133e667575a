"""The keyword arguments that the calls share, and their checked forms, which the extension module reads."""

import json
import math
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._errors import Error
from ._media import Input, Media, PillowImage, StrPath, prepare

Value: TypeAlias = ArrayLike | Mapping[str, Any] | Sequence[Mapping[str, Any]]
Size: TypeAlias = tuple[int, int] | Sequence[int] | str
Located: TypeAlias = tuple[str, str, Path, Path]


class LoadOptions(TypedDict, total=False):
    """How a source is read. Each is the command's option of the same name, unless it says otherwise."""

    host: str
    map: str
    pick: str
    defines: Mapping[str, str | float]
    """Macros, as `-D` defines them."""
    include_folders: Iterable[StrPath]
    media_folders: Iterable[StrPath]
    confine_to: StrPath
    """The only folder that the source may read, for one that you do not trust."""
    bound_later: Iterable[str]
    """Samplers that will be given a texture, so that the file which the source names for each may be missing."""
    ffmpeg: StrPath


class DrawOptions(TypedDict, total=False):
    """How a picture is drawn. Each is the command's option of the same name."""

    textures: Mapping[str, Input]
    alpha: bool
    samples: int
    scale: float
    dpi: float
    step_rate: float
    theme: str
    date: str
    transition: float
    hold: float
    backend: Literal["auto", "avx512", "avx2", "neon", "portable", "gpu"]
    threads: int
    max_steps: int
    timeout: float


class SaveOptions(DrawOptions, total=False):
    """How a file is drawn and stored. Each is the command's option of the same name."""

    format: str
    depth: int
    dither: bool
    grey: bool
    compression: Literal["none", "fast", "balanced", "best"]
    quality: int
    mute: bool


def refuse_unknown(options: Mapping[str, object], known: Iterable[str]) -> None:
    if unknown := options.keys() - set(known):
        raise TypeError(f"there is no option {min(unknown)!r}; there are {', '.join(known)}")


def whole(name: str, number: Any, least: int = 1, most: int = 2**32 - 1) -> int:
    try:
        checked = operator.index(number)
    except TypeError:
        raise Error(f"`{name}` takes whole numbers, and not {number!r}") from None
    if not least <= checked <= most:
        raise Error(f"`{name}` must be from {least} to {most}, and not {checked}")
    return checked


def _maybe_whole(name: str, number: int | None, most: int = 2**32 - 1) -> int | None:
    return None if number is None else whole(name, number, most=most)


def _several(things: Any) -> list[Any]:
    """One path, name or picture stands for a list of one, though each can be iterated."""
    is_one = isinstance(things, str | os.PathLike | Media) or (isinstance(things, np.ndarray) and things.ndim < 4)
    if is_one or (not isinstance(things, list | tuple) and isinstance(things, PillowImage)):
        return [things]
    return [] if things is None else list(things)


def dtype_name(dtype: DTypeLike) -> str:
    try:
        return np.dtype(dtype).name
    except TypeError:
        return repr(dtype)


@dataclass(frozen=True)
class Loading:
    host: str | None
    map: str | None
    pick: str | None
    defines: list[tuple[str, str]]
    include_folders: list[str]
    media_folders: list[str]
    confine_to: str | None
    bound_later: list[str]
    ffmpeg: str
    relocated: list[Located] = field(default_factory=list)

    @staticmethod
    def of(options: LoadOptions) -> "Loading":
        refuse_unknown(options, LoadOptions.__annotations__)
        root = options.get("confine_to")
        defines = options.get("defines") or {}
        return Loading(
            host=options.get("host"),
            map=options.get("map"),
            pick=options.get("pick"),
            defines=[(name, str(int(text) if isinstance(text, bool) else text)) for name, text in defines.items()],
            include_folders=[os.fspath(folder) for folder in _several(options.get("include_folders"))],
            media_folders=[os.fspath(folder) for folder in _several(options.get("media_folders"))],
            confine_to=None if root is None else os.fspath(root),
            bound_later=_several(options.get("bound_later")),
            ffmpeg=os.fspath(options.get("ffmpeg", "ffmpeg")),
        )


class Drawing:
    def __init__(self, options: DrawOptions) -> None:
        self.alpha = bool(options.get("alpha"))
        self.samples = whole("samples", options.get("samples", 1))
        self.backend = options.get("backend", "auto")
        self.threads = _maybe_whole("threads", options.get("threads"))
        self.max_steps = _maybe_whole("max_steps", options.get("max_steps"))
        self.timeout = options.get("timeout")


class Request:
    def __init__(
        self,
        size: Size | None,
        time: float,
        values: Mapping[str, Value] | None,
        inputs: Iterable[Input] | None,
        options: DrawOptions,
        ffmpeg: StrPath,
        fps: float | None = None,
        *,
        lend: bool = False,
    ) -> None:
        """With `lend` its arrays are not copied, so all drawing must be over before it is freed."""
        self.named_size = size if isinstance(size, str) else None
        self.size = None if size is None or isinstance(size, str) else _pixels(size)
        self.dpi = options.get("dpi")
        self.time = time
        self.values = json.dumps({name: _plain(name, value) for name, value in (values or {}).items()})
        self.inputs: list[_native.Media] = [prepare(source, ffmpeg, fps, lend=lend) for source in _several(inputs)]
        textures = options.get("textures") or {}
        self.textures = [(name, prepare(source, ffmpeg, fps, lend=lend)) for name, source in textures.items()]
        self.scale = options.get("scale", 1.0)
        self.step_rate = options.get("step_rate")
        self.theme = options.get("theme")
        self.date = options.get("date")
        self.transition = options.get("transition")
        self.hold = options.get("hold")
        self.drawing = Drawing(options)


def _pixels(size: Sequence[int]) -> tuple[int, int]:
    if np.shape(size) != (2,):
        raise Error(f"`size` is (width, height), and not {size!r}")
    return whole("size", size[0]), whole("size", size[1])


def _plain(name: str, value: Any) -> Any:
    """The value as a values file would hold it."""
    if isinstance(value, str | bool | int):
        return value
    if isinstance(value, Mapping):
        return {key: _plain(name, part) for key, part in value.items()}
    if isinstance(value, float | np.floating):
        if not math.isfinite(value):
            raise Error(f"`{name}` must be finite, and not {value}", "UNIFORM")
        # A float32 is taken as it prints. Widened instead, 0.1 would lie past a range that ends there.
        return float(str(value))
    if isinstance(value, np.generic):
        return _plain(name, value.item())
    if isinstance(value, np.ndarray):
        return _plain(name, list(value.flat) if value.ndim else value[()])
    if isinstance(value, list | tuple | range):
        parts = [_plain(name, part) for part in value]
        return [number for part in parts for number in (part if isinstance(part, list) else [part])]
    raise Error(f"`{name}` must be a number, numbers, text, a boolean or keys, and not {value!r}", "UNIFORM")


class Length:
    def __init__(self, duration: float | None, fps: float | None, loop: bool, frames: range | None) -> None:
        if loop and duration is not None:
            raise Error("a loop lasts one period, so it takes no `duration`")
        if frames is not None and (not isinstance(frames, range) or frames.step != 1):
            raise Error(f"`frames` is a range with a step of 1, and not {frames!r}")
        self.duration = duration
        self.fps = fps
        self.is_loop = bool(loop)
        self.frames = None if frames is None else (whole("frames", frames.start, 0), whole("frames", frames.stop, 0))


class Storing:
    def __init__(self, path: StrPath | None, options: SaveOptions, ffmpeg: StrPath) -> None:
        self.path = path
        self.format = options.get("format")
        self.depth = _maybe_whole("depth", options.get("depth"))
        self.dither = bool(options.get("dither"))
        self.grey = bool(options.get("grey"))
        self.compression = options.get("compression")
        self.quality = _maybe_whole("quality", options.get("quality"), most=100)
        self.mute = bool(options.get("mute"))
        self.ffmpeg = ffmpeg
