"""Vidvox/ISF-Files, against VVISF on Mesa."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

import vvisf
from collection import FRAME, HEIGHT, WIDTH, Edit, Run, read
from subjects import Json
from verdicts import MESA, NoPictureError, Row, execute, explained

FRACTIONAL = "a buffer's size is not whole, and VVISF rounds its texture but truncates its viewport"
NEGATIVE_BASE = "pow of a negative base is NaN, which Mesa loses by compiling a comparison as min"
# Why a file's picture differs from VVISF's, by the file's name without its ending. Removing each cause from a copy
# of the file removes the difference, or for the last four fifths of it.
EXPLAINED = {
    "Auto Levels": FRACTIONAL,
    "FastMosh": FRACTIONAL,
    "MultiFrame 3x3": FRACTIONAL,
    "Broken LCD": NEGATIVE_BASE,
    "Dirty Lens": NEGATIVE_BASE,
    "Smudged Lens": NEGATIVE_BASE,
    "Butterfly Wave Scrawler": "Mesa's pow of a negative base is NaN, and the error of its acos is multiplied by 120",
    "CMYK Halftone": "smoothstep has equal edges, and Mesa's step falls where ours rises",
    "Sorting Smear": "it compares equal brightnesses in a feedback loop, so the last bit decides where pixels move",
}
# This lets Mesa convert a returned int to a float, which one file needs.
LENIENT = {"force_glsl_extensions_warn": "true"}


def parsed_header(header: str) -> Json:
    without_trailing_commas = re.sub(r",(\s*[]}])", r"\1", header)
    return dict(json.loads(without_trailing_commas, strict=False))


def image_inputs(header: str) -> list[str]:
    inputs = parsed_header(header).get("INPUTS", [])
    return [port["NAME"] for port in inputs if port.get("TYPE") == "image"]


def verdict(run: Run, shader: Path) -> tuple[str, str]:
    head, close, body = read(shader).partition("*/")
    header = head.partition("/*")[2]
    images = {name: run.test_picture(index) for index, name in enumerate(image_inputs(header))}
    # At its default a transition would only copy its first image.
    values = {"progress": 0.4} if "startImage" in images and '"progress"' in header else {}

    def edited(edit: Edit | None) -> Path:
        """The header must stay first, and the vertex shader and imported images must stay beside it."""
        if edit is None:
            return shader
        folder = run.out / "edited"
        folder.mkdir(exist_ok=True)
        for beside in shader.parent.iterdir():
            if beside.name in header and beside.is_file() or beside == shader.with_suffix(".vs"):
                shutil.copy(beside, folder)
        (folder / shader.name).write_text(f"{head}{close}\n{edit(body)}", encoding="utf-8")
        return folder / shader.name

    def ours(picture: Path, edit: Edit | None) -> None:
        options = [f"--texture={name}={path}" for name, path in images.items()]
        options += [f"--set={name}={value}" for name, value in values.items()]
        run.render(edited(edit), picture, options)

    def theirs(picture: Path, edit: Edit | None) -> None:
        if run.vvisf is None or "DISPLAY" not in os.environ:
            sys.exit("error: drawing the outside pictures needs --vvisf and an X display, such as xvfb-run's")
        first = 0 if "PERSISTENT" in header else FRAME
        command = [vvisf.build(run.vvisf, run.out), edited(edit), WIDTH, HEIGHT, first, FRAME]
        raw = run.out / "outside.rgba"
        bindings = [part for binding in (*images.items(), *values.items()) for part in binding]

        def draw(gl_major: int) -> None:
            execute([str(part) for part in (*command, gl_major, raw, *bindings)], os.environ | MESA | LENIENT)

        # VVISF has a mode for OpenGL 4 and one for OpenGL 2, and some files compile in only one.
        try:
            draw(4)
        except NoPictureError:
            draw(2)
        Image.frombytes("RGBA", (WIDTH, HEIGHT), raw.read_bytes()).transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(
            picture
        )

    found, detail = run.judge(shader.stem, ours, theirs)
    return explained(found, detail, EXPLAINED.get(shader.stem))


def verdicts(run: Run) -> Iterator[Row]:
    for shader in run.chosen(run.folder.glob("*.fs")):
        yield shader.stem, *verdict(run, shader)
