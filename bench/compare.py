"""Render a folder of shaders on each back end and on Mesa's llvmpipe, and sort the differences by cause.

It takes GLSL files, and those Shadertoy exports that have no buffer or cube map pass.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from machine import CORES, available_backends

HERE = Path(__file__).parent
FRAME = ["--size", "192x108", "--time", "1.3"]
SECONDS = 60
# Two pictures are the same if this share of their pixels differ by at most this many levels in each channel.
SHARE, LEVELS = 0.99, 3
# How far apart the mean colours of two noisy pictures may be, beyond twice what a nudge moves them.
MEAN_LEVELS = 8
SAMPLERS = {"cubemap": "samplerCube", "volume": "sampler3D"}
# Each changes only the last bits of some results.
NUDGED = ("sin", "cos", "fract", "floor", "sqrt", "length", "normalize")
NUDGES = [
    "".join(f"#define {name}(x) ({name}((x) * {factor}) * {factor})\n" for name in NUDGED)
    for factor in ("1.0000002", "0.9999997")
]
# The built-ins that defined.glsl replaces.
DEFINED = ("pow", "mod", "tanh", "min", "max", "clamp", "smoothstep")
# As in a browser, variables start at zero. Textures are sampled without llvmpipe's short cuts.
MESA = {"LP_NUM_THREADS": "0", "glsl_zero_init": "true", "GALLIVM_PERF": "no_aos_sampling,no_quad_lod,no_rho_approx"}

Picture = NDArray[np.int16]


@dataclass
class Shader:
    name: str
    source: str
    # The type of the sampler for each channel that has an input.
    channels: dict[str, str]


def read(path: Path) -> Shader | None:
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix != ".json":
        return Shader(path.stem, text, {f"iChannel{n}": "sampler2D" for n in range(4) if f"iChannel{n}" in text})
    export = json.loads(text)
    passes = {part.get("type"): part for part in export.get("Shader", export).get("renderpass", [])}
    if "image" not in passes or passes.keys() & {"buffer", "cubemap"}:
        return None
    inputs = passes["image"]["inputs"]
    channels = {f"iChannel{i['channel']}": SAMPLERS.get(i.get("ctype", i.get("type")), "sampler2D") for i in inputs}
    return Shader(
        path.stem, "\n".join(passes[part]["code"] for part in ("common", "image") if part in passes), channels
    )


def write_texture(path: Path) -> None:
    """Smooth colours, with no two channels or corners alike, that tile."""
    v, u = np.mgrid[0:256, 0:256] * (2 * np.pi / 256)
    waves = [np.sin(u + 2 * np.sin(v)), np.cos(2 * v + np.sin(3 * u)), np.sin(3 * u - v + 1)]
    Image.fromarray((127.5 + 120 * np.dstack(waves)).astype(np.uint8)).save(path)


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

    def draw(self, command: list[str], shader: Shader, picture: Path, env: dict[str, str] | None = None) -> Picture:
        images = [
            f"--texture={name}={self.out / 'texture.png'}"
            for name, kind in shader.channels.items()
            if kind == "sampler2D"
        ]
        try:
            run = subprocess.run(
                [*command, *FRAME, *images, "-o", str(picture)],
                capture_output=True,
                timeout=SECONDS,
                env=env,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise NoPictureError("too slow", f"over {SECONDS} s") from None
        if run.returncode != 0:
            lines = [
                line for line in run.stderr.decode(errors="replace").splitlines() if "error" in line or "panic" in line
            ]
            raise NoPictureError("refused" if run.returncode == 1 else "crashed", " ".join(lines[:2]))
        return load(picture)

    def ours(self, shader: Shader, suffix: str, *options: str) -> Picture:
        source, picture = (self.out / f"{shader.name}.{suffix}.{ending}" for ending in ("glsl", "png"))
        source.write_text(shader.source, encoding="utf-8")
        return self.draw([self.screentone, "render", str(source), "--threads=1", *options], shader, picture)

    def mesa(self, shader: Shader, suffix: str, *options: str, libraries: Path | None = None) -> Picture:
        """Mesa's pictures are kept between runs."""
        source, picture = (self.out / f"{shader.name}.{suffix}.{ending}" for ending in ("glsl", "png"))
        if picture.exists():
            return load(picture)
        samplers = "".join(
            f"uniform highp {kind} {name};" for name, kind in shader.channels.items() if kind != "sampler2D"
        )
        source.write_text(f"{samplers}\n{shader.source}", encoding="utf-8")
        env = os.environ | MESA | ({"LD_LIBRARY_PATH": str(libraries)} if libraries else {})
        return self.draw([sys.executable, str(HERE / "gl_render.py"), str(source), *options], shader, picture, env)

    def verdict(self, shader: Shader, with_mesa: bool) -> tuple[str, str]:
        try:
            ours, *others = (self.ours(shader, "ours", f"--backend={backend}") for backend in self.backends)
        except NoPictureError as failure:
            return failure.verdict, failure.detail
        if any((other != ours).any() for other in others):
            return "back ends differ", ""
        if not with_mesa:
            return "rendered", ""
        try:
            theirs = self.mesa(shader, "mesa")
        except NoPictureError as failure:
            return "no picture from Mesa", failure.detail
        detail = f"{differing(ours, theirs):.1%} of pixels differ, and the means by {mean_gap(ours, theirs):.1f}"
        return "same" if differing(ours, theirs) <= 1 - SHARE else self.cause(shader, ours, theirs), detail

    def cause(self, shader: Shader, ours: Picture, theirs: Picture) -> str:
        """Take away one more source of difference at each step, and name the step at which the pictures meet."""
        nudged = []
        for prelude in NUDGES:
            # It fails if the shader has a macro or a function of one of those names.
            with suppress(NoPictureError):
                nudged.append(self.ours(replace(shader, source=prelude + shader.source), "nudged"))
        noise = max((differing(ours, other) for other in nudged), default=0)
        drift = max((mean_gap(ours, other) for other in nudged), default=0)

        defined = with_defined_behaviour(shader)
        linear = ["--filter=linear"] if "sampler2D" in shader.channels.values() else []
        steps: dict[str, Callable[[], tuple[Picture, Picture]]] = {
            "rounding": lambda: (ours, theirs),
            "undefined in GLSL": lambda: (ours, self.mesa(defined, "defined")),
        }
        if linear:
            steps["choice of mip level"] = lambda: (
                self.ours(shader, "flat", *linear),
                self.mesa(defined, "mesa-flat", *linear),
            )
        if libraries := self.second_mesa:
            steps["the other Mesa agrees"] = lambda: (
                self.ours(shader, "flat", *linear),
                self.mesa(defined, "second", *linear, libraries=libraries),
            )
        for cause, pictures in steps.items():
            with suppress(NoPictureError):
                a, b = pictures()
                if differing(a, b) <= 2 * noise + 1 - SHARE and mean_gap(a, b) <= 2 * drift + MEAN_LEVELS:
                    return cause
        return "differs"


def with_defined_behaviour(shader: Shader) -> Shader:
    """Rewrite a shader so that Mesa gives the results that Screentone defines."""

    def zero_outputs(function: re.Match[str]) -> str:
        outputs = re.findall(r"\bout\s+(float|int|bool|[iub]?vec\d|mat\d)\s+(\w+)\s*[,)]", function[0])
        return function[0] + "".join(f"{name} = {kind}(0);" for kind, name in outputs)

    source = re.sub(r"\([^(){};]*\)(?:\s|//.*\n)*\{", zero_outputs, shader.source)
    # A constant's value cannot call the replacements, and a shader's own function or macro must stay.
    constants = " ".join(re.findall(r"\bconst\b[^;(]*=[^;]*", source))
    macros = [
        f"#define {name} defined_{name}\n"
        for name in DEFINED
        if not re.search(rf"\b{name}\b", constants) and not re.search(rf"(define|float|int|vec\d)\s+{name}\b", source)
    ]
    return replace(shader, source="".join([(HERE / "defined.glsl").read_text(), *macros, source]))


def load(picture: Path) -> Picture:
    return np.asarray(Image.open(picture).convert("RGB"), dtype=np.int16)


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
    args = parser.parse_args()
    paths = sorted(path for path in args.folder.rglob("*") if path.suffix in {".glsl", ".frag", ".fs", ".json"})
    random.Random(0).shuffle(paths)
    shaders = list(itertools.islice(filter(None, map(read, paths)), args.count))
    args.out.mkdir(parents=True, exist_ok=True)
    write_texture(args.out / "texture.png")

    backends = ["auto"] if args.no_mesa else available_backends(args.screentone)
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
