"""What the package raises and warns of."""

import sys
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from types import FrameType

Fields = tuple[str, str, str, str, int, int, list[str], str]


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning at one place in a source. Lines and columns count from 1."""

    severity: str
    code: str
    message: str
    file: str
    line: int
    column: int
    hints: list[str]
    source_line: str

    def __str__(self) -> str:
        lines = [f"{self.file}:{self.line}:{self.column}: {self.message}"]
        # A golfed shader may be one line of thousands of characters.
        start = max(self.column - 60, 0)
        if shown := self.source_line[start : start + 120].replace("\t", " ").rstrip():
            lines += [f"    {shown}", f"    {'^':>{self.column - start}}"]
        return "\n".join(lines + [f"  help: {hint}" for hint in self.hints])


class Error(Exception):
    """A shader, a value, an input or a file cannot be used, or a render has failed.

    `code` is its kind, such as "SYNTAX", "UNIFORM" or "TIMEOUT". `diagnostics` lists the places in a source that are to
    blame, and is empty if none is.
    """

    __module__ = "screentone"

    def __init__(self, message: str, code: str = "INPUT", diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.diagnostics = list(diagnostics)


class ShaderWarning(UserWarning):
    """A picture was drawn, but may not be the one that was meant."""

    __module__ = "screentone"


def error(message: str, code: str, fields: list[Fields]) -> Error:
    """The extension module makes its errors here."""
    diagnostics = [Diagnostic(*one) for one in fields]
    places = "\n".join(str(diagnostic) for diagnostic in diagnostics if diagnostic.severity == "error")
    return Error(places or message, code, diagnostics)


def warn(message: str) -> None:
    """Warns at the first line outside this package, so that Python shows it once for each line that causes it."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        frame = frame.f_back
        level += 1
    warnings.warn(message, ShaderWarning, stacklevel=level)
