"""What the runs of other hosts' collections share: test pictures, kept outside results, and the verdict."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PIL import Image, ImageDraw

from subjects import waves
from verdicts import (
    NUDGES,
    NoPictureError,
    Picture,
    alike,
    describe,
    draw,
    load,
    with_defined_behaviour,
    with_nudges,
    within_noise,
)

WIDTH, HEIGHT = 128, 72
# At a whole second, periodic shaders lie on their seams.
FRAME = 42
TIME = FRAME / 60

Edit = Callable[[str], str]
# Draws the shader to a file, after an edit of its source if there is one.
Drawer = Callable[[Path, Edit | None], object]


@dataclass
class Run:
    folder: Path
    screentone: str
    out: Path
    only: str
    vvisf: Path | None
    glslcanvas: Path | None
    include: Path | None

    def chosen(self, paths: Iterable[Path]) -> list[Path]:
        return sorted(path for path in paths if self.only in path.name)

    def test_picture(self, index: int, width: int = WIDTH, height: int = HEIGHT) -> Path:
        """Opaque smooth colours, with a light disc and a dark box for the filters that look for edges."""
        path = self.out / f"input-{index}-{width}x{height}.png"
        if not path.exists():
            image = Image.fromarray(waves(256, 2 * index)).resize((width, height))
            pen = ImageDraw.Draw(image)
            pen.circle((width * (0.25 + 0.1 * index), height * 0.3), height / 7, fill=(250, 245, 235))
            pen.rectangle((width * 0.6, height * 0.55, width * 0.85, height * (0.75 + 0.03 * index)), fill=(9, 14, 22))
            image.save(path)
        return path

    def render(self, shader: Path, picture: Path, options: Iterable[str]) -> Picture:
        fixed = ["--threads=1", f"--size={WIDTH}x{HEIGHT}", f"--time={TIME}"]
        return draw([self.screentone, "render", str(shader), *fixed, *options, "-o", str(picture)], picture)

    def judge(self, name: str, ours: Drawer, theirs: Drawer) -> tuple[str, str]:
        """Compare the two pictures, and name the source of any difference as compare.py does for Shadertoy."""

        def our(suffix: str, edit: Edit | None = None) -> Picture:
            picture = self.out / f"{name}.{suffix}.png"
            ours(picture, edit)
            return load(picture)

        def their(suffix: str, edit: Edit | None = None) -> Picture:
            picture = self.out / f"{name}.{suffix}.png"
            keep(picture, lambda: theirs(picture, edit))
            return load(picture)

        # The outside picture comes first, so that it is kept even if Screentone refuses the shader.
        outside, lack = None, ""
        try:
            outside = their("outside")
        except NoPictureError as failure:
            lack = failure.detail
        try:
            picture = our("ours")
        except NoPictureError as failure:
            both = outside is None and failure.verdict == "refused"
            return "refused by both" if both else failure.verdict, failure.detail
        if outside is None:
            return "no outside picture", lack

        detail = describe(picture, outside)
        if alike(picture, outside):
            return "same", detail
        nudged = []
        for factor in NUDGES:
            with suppress(NoPictureError):
                nudged.append(our("nudged", partial(with_nudges, factor)))
        if within_noise(picture, outside, picture, nudged):
            return "rounding", detail
        with suppress(NoPictureError):
            if within_noise(picture, their("defined", with_defined_behaviour), picture, nudged):
                return "undefined in GLSL", detail
        return "differs", detail


def keep(result: Path, make: Callable[[], object]) -> None:
    """Make an outside result, unless an earlier run made it or was refused it."""
    refusal = result.with_suffix(".refused")
    if refusal.exists():
        raise NoPictureError("refused", refusal.read_text(encoding="utf-8"))
    if result.exists():
        return
    try:
        make()
    except NoPictureError as failure:
        if failure.verdict == "refused":
            refusal.write_text(failure.detail, encoding="utf-8")
        raise


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def edited(shader: Path, edit: Edit | None, picture: Path) -> Path:
    """The shader itself, or an edited copy beside the picture."""
    if edit is None:
        return shader
    copy = picture.with_suffix(shader.suffix)
    copy.write_text(edit(read(shader)), encoding="utf-8")
    return copy
