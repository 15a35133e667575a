"""gl-transitions, against the conventions of its reference host on Mesa."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

import gl_host
from collection import HEIGHT, WIDTH, Edit, Run, edited, read
from gl_render import Values
from verdicts import NoPictureError, Row, explained

PROGRESSES = (0, 0.4, 1)
# One is taller than the picture and one is wider, so that each is cropped along another axis.
FROM_SIZE, TO_SIZE = (120, 100), (200, 80)
# From the best to the worst. A transition gets the worst of its three, and any other verdict is worse still.
RANKS = ("same", "rounding", "undefined in GLSL", "no outside picture", "differs")
# Why a transition differs from the reference host's. The cause was confirmed by removing it from a copy.
EXPLAINED = {"ButterflyWaveScrawler": "the error of Mesa's acos is multiplied by 120"}

WEB, DESKTOP = "#version 100\nprecision highp float;\n", "#version 330\n"
VERTEX = """
attribute vec2 hostCorner;
varying vec2 hostPlace;
void main() {
    hostPlace = 0.5 * (hostCorner + 1.0);
    gl_Position = vec4(hostCorner, 0.0, 1.0);
}
"""
PRELUDE = """
varying vec2 hostPlace;
uniform float progress;
uniform float ratio;
uniform sampler2D hostFrom;
uniform sampler2D hostTo;
uniform vec2 hostFromShown;
uniform vec2 hostToShown;
vec4 getFromColor(vec2 place) { return texture2D(hostFrom, (place - 0.5) * hostFromShown + 0.5); }
vec4 getToColor(vec2 place) { return texture2D(hostTo, (place - 0.5) * hostToShown + 0.5); }
"""
MAIN = "\nvoid main() { gl_FragColor = transition(hostPlace); }"

T = TypeVar("T")


def shown(width: int, height: int) -> list[float]:
    """The share of each side of an image that shows when it covers the picture."""
    scale = max(WIDTH / width, HEIGHT / height)
    return [WIDTH / (scale * width), HEIGHT / (scale * height)]


def defaults(source: str) -> Values:
    """The collection declares one uniform a line, and gives each a default unless it is an image."""
    values = {}
    for kind, name, rest in re.findall(r"(?m)^\s*uniform\s+(\w+)\s+(\w+)(.*)", source):
        if kind == "sampler2D":
            continue
        comment = re.search(r"(?://|/\*)\s*=\s*(?:\w+\(([^)]*)\)|([-+.\w]+))", rest)
        if comment is None:
            raise ValueError(f"{name} has no default")
        words = [word.strip() for word in (comment[1] or comment[2]).split(",")]
        numbers = [float({"true": "1", "false": "0"}.get(word, word)) for word in words]
        count = int(kind[-1]) if "vec" in kind else 1
        values[name] = numbers * count if len(numbers) == 1 else numbers
    return values


def own_images(source: str) -> list[str]:
    return re.findall(r"(?m)^\s*uniform\s+sampler2D\s+(\w+)", source)


def in_either_dialect(source: str, use: Callable[[str, str], T]) -> T:
    """Pass on the host's vertex and fragment shaders for a transition, in a dialect that Mesa takes."""
    fragment = PRELUDE + source + MAIN
    # The host is WebGL 1. Browsers let a global start from a uniform, which Mesa allows only in desktop GLSL.
    try:
        return use(WEB + VERTEX, WEB + fragment)
    except NoPictureError:
        return use(DESKTOP + VERTEX, DESKTOP + fragment)


def verdict(run: Run, shader: Path, progress: float) -> tuple[str, str]:
    source = read(shader)
    images = {"hostFrom": run.test_picture(0, *FROM_SIZE), "hostTo": run.test_picture(1, *TO_SIZE)}
    images |= {name: run.test_picture(2) for name in own_images(source)}

    def ours(picture: Path, edit: Edit | None) -> None:
        inputs = [part for image in images.values() for part in ("-i", str(image))]
        run.render(edited(shader, edit, picture), picture, [*inputs, f"--set=progress={progress}"])

    def theirs(picture: Path, edit: Edit | None) -> None:
        values = defaults(source) | {"progress": [progress], "ratio": [WIDTH / HEIGHT]}
        values |= {"hostFromShown": shown(*FROM_SIZE), "hostToShown": shown(*TO_SIZE)}
        draw = partial(gl_host.draw, values=values, images=images, picture=picture)
        in_either_dialect(edit(source) if edit else source, draw)

    found, detail = run.judge(f"{shader.stem}.{progress}", ours, theirs)
    return found, f"at {progress}: {detail}"


def verdicts(run: Run) -> Iterator[Row]:
    for shader in run.chosen(run.folder.glob("*.glsl")):
        three = [verdict(run, shader, progress) for progress in PROGRESSES]
        worst, detail = max(three, key=lambda found: RANKS.index(found[0]) if found[0] in RANKS else len(RANKS))
        yield shader.stem, *explained(worst, detail, EXPLAINED.get(shader.stem))
