"""A compiled shader, and the calls that draw it."""

import html
import io
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Self, Unpack

from numpy.typing import DTypeLike, NDArray

from . import _native, _pickling
from ._errors import Diagnostic, Error
from ._film import Film
from ._media import Input, StrPath
from ._options import (
    DrawOptions,
    Length,
    Loading,
    LoadOptions,
    Request,
    SaveOptions,
    Size,
    Storing,
    Value,
    dtype_name,
    refuse_unknown,
)

# A notebook's picture is drawn no wider than this, and is given up after this many seconds.
PREVIEW_WIDTH = 512
PREVIEW_SECONDS = 10


@dataclass(frozen=True)
class Control:
    """A uniform that a shader lets you set. `type` is as GLSL spells it, and `default` has a number a component."""

    name: str
    type: str
    default: list[float]
    range: tuple[float, float] | None
    step: float | None
    options: list[str]


class Shader:
    """A compiled material or GLSL shader.

    It never changes, so threads may share it. It pickles with its includes, images and fonts, and in a notebook it
    shows itself. A source that is refused raises `Error`.
    """

    __module__ = "screentone"
    _copies: _pickling.Folder | None = None

    def __init__(self, source: str, name: StrPath = "shader", **options: Unpack[LoadOptions]) -> None:
        """Compiles a source. Errors call it `name`, and the files that it names are found beside that."""
        if not isinstance(source, str):
            raise TypeError(f"a source is text, and not {type(source).__name__}; `Shader.open` takes a file")
        self._loading = Loading.of(options)
        try:
            self._native = _native.Shader.compile(os.fspath(name), source, self._loading)
        except UnicodeEncodeError as error:
            raise Error(f"the source is not valid Unicode: {error}") from None
        except Error as error:
            if source.isprintable() and (os.path.isfile(source) or source in dict(_native.presets())):
                error.add_note(f"`Shader` takes a source's text; for a file or a preset, use Shader.open({source!r})")
            raise

    @classmethod
    def open(cls, name: StrPath, **options: Unpack[LoadOptions]) -> Self:
        """Compiles the file of this name or, if there is none, the preset."""
        shader = cls.__new__(cls)
        shader._loading = Loading.of(options)
        shader._native = _native.Shader.open(name, shader._loading)
        return shader

    @property
    def name(self) -> str:
        """The name that it was compiled under: for a file, its path."""
        return self._native.name

    @property
    def source(self) -> str:
        """Its text."""
        return self._native.source

    @property
    def host(self) -> str | None:
        """For GLSL, the program or the site that it is written for."""
        return self._native.host

    @property
    def period(self) -> float | None:
        """The seconds after which its picture repeats, if it says so."""
        return self._native.period

    @property
    def controls(self) -> dict[str, Control]:
        """The uniforms that `values` can set, by name."""
        return {fields[0]: Control(*fields) for fields in self._native.controls}

    @property
    def texts(self) -> dict[str, str]:
        """The texts that `values` can set, with their defaults."""
        return dict(self._native.texts)

    @property
    def free_inputs(self) -> list[str]:
        """The samplers that `inputs` go to, in order."""
        return self._native.free_inputs

    @property
    def warnings(self) -> list[Diagnostic]:
        """What may be wrong with it, though it compiled."""
        return [Diagnostic(*fields) for fields in self._native.warnings]

    def render(
        self,
        size: Size | None = None,
        time: float = 0.0,
        values: Mapping[str, Value] | None = None,
        inputs: Iterable[Input] | None = None,
        dtype: DTypeLike = "uint8",
        **options: Unpack[DrawOptions],
    ) -> NDArray[Any]:
        """Draws one picture, as a new array of (height, width, 4) with the top row first.

        `size` is (width, height), and by default the first input's. `values` sets uniforms and texts as a values file
        does. `inputs` are arrays of any strides, Pillow's images, paths or `Media`. `dtype` is uint8, uint16 or
        float32, which is not clamped. Every pixel is opaque unless `alpha=True`.

        The picture depends on nothing but these arguments, so a shader with feedback replays its past with them. To
        give such a shader a clip frame by frame, use `stream`.
        """
        refuse_unknown(options, DrawOptions.__annotations__)
        request = Request(size, time, values, inputs, options, self._loading.ffmpeg, lend=True)
        return self._native.render(request, dtype_name(dtype))

    def frames(
        self,
        size: Size | None = None,
        time: float = 0.0,
        values: Mapping[str, Value] | None = None,
        inputs: Iterable[Input] | None = None,
        dtype: DTypeLike = "uint8",
        *,
        duration: float | None = None,
        fps: float | None = None,
        loop: bool = False,
        frames: range | None = None,
        **options: Unpack[DrawOptions],
    ) -> Film:
        """An iterator over the frames of a film that begins at `time`. The other arguments are as for `render`.

        It lasts `duration` seconds, or with `loop` one period, or else as long as its input clip or sound. `fps` is by
        default the clip's, or 30. `frames` keeps only those frames of it, so that workers can share a film.
        """
        refuse_unknown(options, DrawOptions.__annotations__)
        request = Request(size, time, values, inputs, options, self._loading.ffmpeg, fps)
        return Film(self._native.film(request, Length(duration, fps, loop, frames)), dtype_name(dtype), self)

    def save(
        self,
        file: StrPath | BinaryIO,
        size: Size | None = None,
        time: float = 0.0,
        values: Mapping[str, Value] | None = None,
        inputs: Iterable[Input] | None = None,
        *,
        duration: float | None = None,
        fps: float | None = None,
        loop: bool = False,
        frames: range | None = None,
        **options: Unpack[SaveOptions],
    ) -> None:
        """Writes a picture, a film with its sound, or numbered frames such as "out/%04d.png", as the command does.

        A path is written whole or not at all, and its ending gives the format. An open binary file gets the `format`
        that is asked for, or that of its name, or PNG. The other arguments are as for `frames`.
        """
        refuse_unknown(options, SaveOptions.__annotations__)
        request = Request(size, time, values, inputs, options, self._loading.ffmpeg, fps)
        length = Length(duration, fps, loop, frames)
        if isinstance(file, str | os.PathLike):
            self._native.save(request, length, Storing(file, options, self._loading.ffmpeg))
            return
        if ending := Path(str(getattr(file, "name", ""))).suffix:
            options.setdefault("format", ending[1:])
        file.write(self._native.save(request, length, Storing(None, options, self._loading.ffmpeg)))

    def stream(self) -> "Stream":
        """Starts a `Stream`, for frames that arrive one at a time."""
        return Stream(self)

    def page(
        self,
        size: Size | None = None,
        values: Mapping[str, Value] | None = None,
        inputs: Iterable[Input] | None = None,
    ) -> "Page":
        """One self-contained web page that plays it, with sliders. It is text, and in a notebook it plays."""
        request = Request(size, 0.0, values, inputs, {}, self._loading.ffmpeg)
        return Page(self._native.page(request))

    def __repr__(self) -> str:
        return f"<screentone.Shader {self.name!r}>"

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        width, _ = self._native.size
        self.save(file, scale=min(PREVIEW_WIDTH / width, 1.0), timeout=PREVIEW_SECONDS)
        return file.getvalue()

    def __getstate__(self) -> dict[str, Any]:
        return _pickling.pack(self._native, self._loading)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._native, self._loading, self._copies = _pickling.unpack(state)


class Page(str):
    """The HTML of a whole page."""

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 36rem; border: 0"
        return f'<iframe title="Shader" sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self)}"></iframe>'


class Stream:
    """A shader that is given frames one at a time, as by a camera or a video editor. `Shader.stream` makes one.

    Each picture is one step, and feedback builds on the picture before, whatever inputs and values that had. A time
    that is not later than the last, a jump of more than 1.5 s or another size starts the feedback again.
    """

    __module__ = "screentone"

    def __init__(self, shader: Shader) -> None:
        self._shader = shader
        self._native = shader._native.stream()

    def render(
        self,
        size: Size | None = None,
        time: float = 0.0,
        values: Mapping[str, Value] | None = None,
        inputs: Iterable[Input] | None = None,
        dtype: DTypeLike = "uint8",
        **options: Unpack[DrawOptions],
    ) -> NDArray[Any]:
        """Draws the next frame. The arguments are those of `Shader.render`."""
        refuse_unknown(options, DrawOptions.__annotations__)
        request = Request(size, time, values, inputs, options, self._shader._loading.ffmpeg, lend=True)
        return self._native.render(request, dtype_name(dtype))

    def __reduce__(self) -> tuple[type["Stream"], tuple[Shader]]:
        """A copy starts again."""
        return Stream, (self._shader,)
