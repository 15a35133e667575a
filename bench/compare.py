"""Render a folder of shaders on each back end and on Mesa's llvmpipe, and sort the differences by cause.

It takes GLSL files, and those Shadertoy exports that have no buffer or cube map pass. With --passes it takes the
exports that have buffers, and compares their tenth frames.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from machine import CORES, available_backends
from subjects import HERE, Subject, read_project, read_single, sample

SECONDS = 60
# Two pictures are the same if this share of their pixels differ by at most this many levels in each channel.
SHARE, LEVELS = 0.99, 3
# How far apart the mean colours of two noisy pictures may be, beyond twice what a nudge moves them.
MEAN_LEVELS = 8
# Each changes only the last bits of some results.
NUDGED = ("sin", "cos", "fract", "floor", "sqrt", "length", "normalize")
NUDGES = ("1.0000002", "0.9999997")
# The built-ins that defined.glsl replaces.
DEFINED = ("pow", "mod", "tanh", "min", "max", "clamp", "smoothstep")
# As in a browser, variables start at zero. Textures are sampled without llvmpipe's short cuts.
MESA = {"LP_NUM_THREADS": "0", "glsl_zero_init": "true", "GALLIVM_PERF": "no_aos_sampling,no_quad_lod,no_rho_approx"}

Picture = NDArray[np.int16]


def differing(a: Picture, b: Picture) -> float:
    return float((np.abs(a - b).max(axis=2) > LEVELS).mean())


def mean_gap(a: Picture, b: Picture) -> float:
    return float(np.abs((a - b).mean(axis=(0, 1))).max())


class NoPictureError(Exception):
    def __init__(self, verdict: str, detail: str) -> None:
        self.verdict, self.detail = verdict, detail


@dataclass
class Judge:
    screentone: str
    backends: list[str]
    out: Path
    second_mesa: Path | None

    def draw(self, command: list[str], picture: Path, env: dict[str, str] | None = None) -> Picture:
        try:
            run = subprocess.run(command, capture_output=True, timeout=SECONDS, env=env, check=False)
        except subprocess.TimeoutExpired:
            raise NoPictureError("too slow", f"over {SECONDS} s") from None
        if run.returncode != 0:
            lines = [
                line for line in run.stderr.decode(errors="replace").splitlines() if "error" in line or "panic" in line
            ]
            raise NoPictureError("refused" if run.returncode == 1 else "crashed", " ".join(lines[:2]))
        return load(picture)

    def ours(self, shader: Subject, suffix: str, *options: str) -> Picture:
        picture = self.out / f"{shader.name}.{suffix}.png"
        options = options or (f"--backend={self.backends[0]}",)
        return self.draw([self.screentone, "render", "--threads=1", *shader.for_screentone(picture), *options], picture)

    def mesa(self, shader: Subject, suffix: str, libraries: Path | None = None) -> Picture:
        """Mesa's pictures are kept between runs."""
        picture = self.out / f"{shader.name}.{suffix}.png"
        if picture.exists():
            return load(picture)
        env = os.environ | MESA | ({"LD_LIBRARY_PATH": str(libraries)} if libraries else {})
        return self.draw(shader.for_mesa(picture), picture, env)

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
        detail = f"{differing(ours, theirs):.1%} of pixels differ, and the means by {mean_gap(ours, theirs):.1f}"
        return "same" if differing(ours, theirs) <= 1 - SHARE else self.cause(shader, ours, theirs), detail

    def cause(self, shader: Subject, ours: Picture, theirs: Picture) -> str:
        """Take away one more source of difference at each step, and name the step at which the pictures meet."""
        nudged = []
        for factor in NUDGES:
            with suppress(NoPictureError):
                nudged.append(self.ours(shader.edited(partial(with_nudges, factor)), "nudged"))
        noise = max((differing(ours, other) for other in nudged), default=0)
        drift = max((mean_gap(ours, other) for other in nudged), default=0)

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
                a, b = pictures()
                if differing(a, b) <= 2 * noise + 1 - SHARE and mean_gap(a, b) <= 2 * drift + MEAN_LEVELS:
                    return cause
        return "differs"


def with_nudges(factor: str, source: str) -> str:
    # A macro would break an array's `.length()`, and a shader's own function or macro.
    names = [name for name in NUDGED if not re.search(rf"(\.|(define|float|int|vec\d)\s+){name}\b", source)]
    return "".join(f"#define {name}(x) ({name}((x) * {factor}) * {factor})\n" for name in names) + source


def with_defined_behaviour(source: str) -> str:
    """Rewrite a shader so that Mesa gives the results that Screentone defines."""

    def zero_outputs(function: re.Match[str]) -> str:
        outputs = re.findall(r"\bout\s+(float|int|bool|[iub]?vec\d|mat\d)\s+(\w+)\s*[,)]", function[0])
        return function[0] + "".join(f"{name} = {kind}(0);" for kind, name in outputs)

    source = re.sub(r"\([^(){};]*\)(?:\s|//.*\n)*\{", zero_outputs, source)
    # A constant's value cannot call the replacements, and a shader's own function or macro must stay.
    constants = " ".join(re.findall(r"\bconst\b[^;(]*=[^;]*", source))
    macros = [
        f"#define {name} defined_{name}\n"
        for name in DEFINED
        if not re.search(rf"\b{name}\b", constants) and not re.search(rf"(define|float|int|vec\d)\s+{name}\b", source)
    ]
    return "".join([(HERE / "defined.glsl").read_text(), *macros, source])


def load(picture: Path) -> Picture:
    """Of an animation, the last frame."""
    image = Image.open(picture)
    image.seek(getattr(image, "n_frames", 1) - 1)
    return np.asarray(image.convert("RGB"), dtype=np.int16)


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
    args = parser.parse_args()
    read: Callable[[Path], Subject | None] = read_project if args.passes else read_single
    shaders = sample(args.folder, read, args.count)
    args.out.mkdir(parents=True, exist_ok=True)
    for shader in shaders:
        shader.write_media(args.out)

    backends = ["gpu"] if args.gpu else ["auto"] if args.no_mesa else available_backends(args.screentone)
    judge = Judge(args.screentone, backends, args.out, args.mesa)
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(CORES) as pool, (args.out / "verdicts.tsv").open("w", buffering=1) as table:
        for shader, (verdict, detail) in zip(
            shaders, pool.map(lambda s: judge.verdict(s, not args.no_mesa), shaders), strict=True
        ):
            print(shader.name, verdict, detail, sep="\t", file=table)
            counts[verdict] += 1
    print(
        "| Verdict | Shaders |",
        "|---|--:|",
        *(f"| {name} | {count} |" for name, count in counts.most_common()),
        sep="\n",
    )
    sys.exit(counts["crashed"] + counts["back ends differ"] > 0)


if __name__ == "__main__":
    main()
