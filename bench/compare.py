"""Render a folder of shaders on each back end and on Mesa's llvmpipe, and sort the differences by cause.

It takes GLSL files, and those Shadertoy exports that have no buffer or cube map pass. With --passes it takes the
exports that have buffers, and compares their tenth frames. With --collection it takes another host's public collection,
and compares with that host's way of drawing it. The outside pictures are kept in --out.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import collection_ghostty
import collection_glslviewer
import collection_isf
import collection_lygia
import collection_transitions
from collection import Run
from machine import CORES, available_backends
from subjects import Subject, read_project, read_single, sample
from verdicts import (
    MESA,
    NUDGES,
    NoPictureError,
    Picture,
    alike,
    describe,
    draw,
    load,
    report,
    with_defined_behaviour,
    with_nudges,
    within_noise,
)

COLLECTIONS = {
    "isf": collection_isf.verdicts,
    "transitions": collection_transitions.verdicts,
    "ghostty": collection_ghostty.verdicts,
    "glslviewer": collection_glslviewer.verdicts,
    "lygia": collection_lygia.verdicts,
}


@dataclass
class Judge:
    screentone: str
    backends: list[str]
    out: Path
    second_mesa: Path | None

    def ours(self, shader: Subject, suffix: str, *options: str) -> Picture:
        picture = self.out / f"{shader.name}.{suffix}.png"
        options = options or (f"--backend={self.backends[0]}",)
        return draw([self.screentone, "render", "--threads=1", *shader.for_screentone(picture), *options], picture)

    def mesa(self, shader: Subject, suffix: str, libraries: Path | None = None) -> Picture:
        """Mesa's pictures are kept between runs."""
        picture = self.out / f"{shader.name}.{suffix}.png"
        if picture.exists():
            return load(picture)
        env = os.environ | MESA | ({"LD_LIBRARY_PATH": str(libraries)} if libraries else {})
        return draw(shader.for_mesa(picture), picture, env)

    def verdict(self, shader: Subject, with_mesa: bool) -> tuple[str, str]:
        try:
            ours, *others = (self.ours(shader, "ours", f"--backend={backend}") for backend in self.backends)
        except NoPictureError as failure:
            return failure.verdict, failure.detail
        if any((other != ours).any() for other in others):
            return "back ends differ", ""
        if not with_mesa:
            return "rendered", ""
        if lack := shader.lacks():
            return "not comparable", f"it reads a {lack}"
        try:
            theirs = self.mesa(shader, "mesa")
        except NoPictureError as failure:
            return "no picture from Mesa", failure.detail
        return "same" if alike(ours, theirs) else self.cause(shader, ours, theirs), describe(ours, theirs)

    def cause(self, shader: Subject, ours: Picture, theirs: Picture) -> str:
        """Take away one more source of difference at each step, and name the step at which the pictures meet."""
        nudged = []
        for factor in NUDGES:
            with suppress(NoPictureError):
                nudged.append(self.ours(shader.edited(partial(with_nudges, factor)), "nudged"))

        defined = shader.edited(with_defined_behaviour)
        flat, flat_defined = shader.without_mipmaps() or shader, defined.without_mipmaps() or defined
        steps: dict[str, Callable[[], tuple[Picture, Picture]]] = {
            "rounding": lambda: (ours, theirs),
            "undefined in GLSL": lambda: (ours, self.mesa(defined, "defined")),
        }
        if flat is not shader:
            steps["choice of mip level"] = lambda: (self.ours(flat, "flat"), self.mesa(flat_defined, "mesa-flat"))
        if libraries := self.second_mesa:
            steps["the other Mesa agrees"] = lambda: (
                self.ours(flat, "flat"),
                self.mesa(flat_defined, "second", libraries),
            )
        for cause, pictures in steps.items():
            with suppress(NoPictureError):
                if within_noise(*pictures(), ours, nudged):
                    return cause
        return "differs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--screentone", required=True, help="the binary to test")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the pictures and verdicts.tsv")
    parser.add_argument(
        "--count", type=int, help="take only this many, in an order that is shuffled the same each time"
    )
    parser.add_argument("--mesa", type=Path, help="the library folder of a second Mesa")
    parser.add_argument("--no-mesa", action="store_true", help="only render, on the fastest back end")
    parser.add_argument("--gpu", action="store_true", help="render on the GPU alone")
    parser.add_argument("--passes", action="store_true", help="take the exports that have buffers")
    parser.add_argument("--collection", choices=COLLECTIONS, help="the folder is this public collection")
    parser.add_argument("--only", default="", metavar="TEXT", help="of a collection, the files with this in their name")
    parser.add_argument("--vvisf", type=Path, help="for isf: a copy of mrRay/VVISF-GL, to build and compare with")
    parser.add_argument("--glslcanvas", type=Path, help="for glslviewer: a copy of glslCanvas, for its examples too")
    parser.add_argument("-I", dest="include", type=Path, help="for glslviewer: the folder that holds lygia")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    if args.collection:
        run = Run(args.folder, args.screentone, args.out, args.only, args.vvisf, args.glslcanvas, args.include)
        report(args.out, COLLECTIONS[args.collection](run))
        return

    read: Callable[[Path], Subject | None] = read_project if args.passes else read_single
    shaders = sample(args.folder, read, args.count)
    for shader in shaders:
        shader.write_media(args.out)

    backends = ["gpu"] if args.gpu else ["auto"] if args.no_mesa else available_backends(args.screentone)
    judge = Judge(args.screentone, backends, args.out, args.mesa)
    with ThreadPoolExecutor(CORES) as pool:
        report(args.out, pool.map(lambda shader: (shader.name, *judge.verdict(shader, not args.no_mesa)), shaders))


if __name__ == "__main__":
    main()
