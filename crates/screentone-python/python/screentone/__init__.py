"""Screentone runs a few lines of shader on any picture, clip or sound, with no GPU.

>>> import screentone
>>> shader = screentone.Shader.open("halftone_dots")
>>> shader.render(size=(640, 360), time=1.5, values={"density": 9}).shape
(360, 640, 4)
"""

from . import _native
from ._errors import Diagnostic, Error, ShaderWarning
from ._film import Film
from ._media import Media
from ._options import DrawOptions, LoadOptions, SaveOptions
from ._shader import Control, Shader, Stream

__all__ = [
    "Control",
    "Diagnostic",
    "DrawOptions",
    "Error",
    "Film",
    "LoadOptions",
    "Media",
    "SaveOptions",
    "Shader",
    "ShaderWarning",
    "Stream",
    "presets",
]
__version__: str = _native.VERSION


def presets() -> dict[str, str]:
    """The name and the description of each built-in shader. `Shader.open` takes the names."""
    return dict(_native.presets())
