"""How two renderers' pictures are got and judged, and how the verdicts are reported."""

from __future__ import annotations

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from subjects import HERE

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
# A shader's name, its verdict and the detail.
Row = tuple[str, str, str]


def differing(a: Picture, b: Picture) -> float:
    return float((np.abs(a - b).max(axis=2) > LEVELS).mean())


def mean_gap(a: Picture, b: Picture) -> float:
    return float(np.abs((a - b).mean(axis=(0, 1))).max())


def alike(a: Picture, b: Picture) -> bool:
    return differing(a, b) <= 1 - SHARE


def within_noise(a: Picture, b: Picture, ours: Picture, nudged: list[Picture]) -> bool:
    """Whether two pictures are about as near as ours is to its nudged copies."""
    noise = max((differing(ours, other) for other in nudged), default=0)
    drift = max((mean_gap(ours, other) for other in nudged), default=0)
    return differing(a, b) <= 2 * noise + 1 - SHARE and mean_gap(a, b) <= 2 * drift + MEAN_LEVELS


def describe(a: Picture, b: Picture) -> str:
    return f"{differing(a, b):.1%} of pixels differ, and the means by {mean_gap(a, b):.1f}"


class NoPictureError(Exception):
    def __init__(self, verdict: str, detail: str) -> None:
        self.verdict, self.detail = verdict, detail


def execute(command: list[str], env: dict[str, str] | None = None) -> None:
    try:
        run = subprocess.run(command, capture_output=True, timeout=SECONDS, env=env, check=False)
    except subprocess.TimeoutExpired:
        raise NoPictureError("too slow", f"over {SECONDS} s") from None
    if run.returncode != 0:
        lines = [
            line for line in run.stderr.decode(errors="replace").splitlines() if "error" in line or "panic" in line
        ]
        raise NoPictureError("refused" if run.returncode == 1 else "crashed", " ".join(lines[:2]))


def draw(command: list[str], picture: Path, env: dict[str, str] | None = None) -> Picture:
    execute(command, env)
    return load(picture)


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


def explained(verdict: str, detail: str, cause: str | None) -> tuple[str, str]:
    """Add the known cause to a verdict that the pictures differ."""
    if verdict == "differs" and cause is not None:
        return "differs, explained", f"{cause} ({detail})"
    return verdict, detail


def load(picture: Path) -> Picture:
    """Of an animation, the last frame."""
    image = Image.open(picture)
    image.seek(getattr(image, "n_frames", 1) - 1)
    return np.asarray(image.convert("RGB"), dtype=np.int16)


def report(out: Path, rows: Iterable[Row]) -> None:
    """Write verdicts.tsv, print the counts, and exit with a failure if Screentone itself broke."""
    counts: Counter[str] = Counter()
    with (out / "verdicts.tsv").open("w", buffering=1) as table:
        for name, verdict, detail in rows:
            print(name, verdict, " ".join(detail.split()), sep="\t", file=table)
            counts[verdict] += 1
    print(
        "| Verdict | Shaders |",
        "|---|--:|",
        *(f"| {name} | {count} |" for name, count in counts.most_common()),
        sep="\n",
    )
    sys.exit(counts["crashed"] + counts["back ends differ"] > 0)
