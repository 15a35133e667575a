"""The frames of a film."""

import operator
from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

from . import _native


class Film(Iterator[NDArray[Any]]):
    """An iterator over a film's frames, each drawn when it is asked for. `Shader.frames` makes one.

    It also has a length, and `film[n]` draws any one frame, which is the same whichever others were drawn.
    """

    __module__ = "screentone"

    def __init__(self, native: _native.Film, dtype: str, shader: object) -> None:
        self._native = native
        # An unpickled shader owns the copies of the clips that it plays.
        self._shader = shader
        self._dtype = dtype
        self._numbers = range(*native.frames)
        self._next = 0

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height of each frame."""
        return self._native.size

    @property
    def fps(self) -> float:
        """The frames a second. If they follow a clip of variable rate, this is their mean."""
        return self._native.fps

    def time_of(self, index: int) -> float:
        """The seconds at which a frame is drawn."""
        return self._native.time_of(self._numbers[index])

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: int) -> NDArray[Any]:
        return self._native.draw(self._numbers[operator.index(index)], self._dtype)

    def __next__(self) -> NDArray[Any]:
        if self._next == len(self):
            self._native.close()
            raise StopIteration
        frame = self[self._next]
        self._next += 1
        return frame
