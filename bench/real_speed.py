"""Time a folder of real shaders beside Mesa's llvmpipe, on one thread, and print the ratios.

It takes GLSL files, and those Shadertoy exports that have one pass. Tune on one sample, and report on another that
--skip chooses.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from machine import available_backends
from subjects import Shader, read_single, sample

SECONDS = 60
FRAMES = 3
# The least geometric mean that is wanted of each back end, and the greatest share of shaders that may be slower.
FLOORS = {"avx512": 3.0, "avx2": 2.0}
SLOWER = 0.05
# As in a browser, variables start at zero. llvmpipe keeps its short cuts in sampling.
MESA = {"LP_NUM_THREADS": "0", "glsl_zero_init": "true"}


@dataclass
class Timing:
    frame_ms: float
    # From the source to the first frame.
    first_ms: float


def report_of(command: list[str], env: dict[str, str] | None = None) -> dict[str, float] | None:
    """None if it fails or takes too long."""
    try:
        run = subprocess.run(command, capture_output=True, timeout=SECONDS, env=env, check=True)
    except subprocess.SubprocessError:
        return None
    return dict(json.loads(run.stdout))


def time_mesa(command: list[str], libraries: Path | None) -> Timing | None:
    env = os.environ | MESA | ({"LD_LIBRARY_PATH": str(libraries)} if libraries else {})
    # Each round is a frame with read-back and one without.
    report = report_of([*command, f"--bench={(FRAMES + 1) // 2}"], env)
    if report is None:
        return None
    return Timing(min(report["cpu_min_ms"], report["no_readback_cpu_min_ms"]), report["compile_first_frame_ms"])


def time_ours(command: list[str]) -> Timing | None:
    """The first frame's time is that of a whole process, less the one frame that it draws afterwards."""
    start = time.perf_counter()
    once = report_of([*command, "--runs=1"])
    process_ms = (time.perf_counter() - start) * 1e3
    again = once and report_of([*command, f"--runs={FRAMES}"])
    return Timing(min(once["min_ms"], again["min_ms"]), process_ms - once["min_ms"]) if once and again else None


def summarise(backend: str, pairs: dict[str, tuple[Timing, Timing]]) -> None:
    """Each pair is llvmpipe's timing, then ours."""
    ratios = {name: theirs.frame_ms / ours.frame_ms for name, (theirs, ours) in pairs.items()}
    mean = statistics.geometric_mean(ratios.values())
    slower = sum(ratio < 1 for ratio in ratios.values())
    quartiles = ", ".join(f"{ratio:.2f}" for ratio in statistics.quantiles(ratios.values()))
    print(f"\n{backend}, on {len(ratios)} shaders")
    print(f"geometric mean {mean:.2f}{' MISSED' * (mean < FLOORS[backend])}; quartiles {quartiles}")
    print(f"slower than llvmpipe: {slower}{' MISSED' * (slower > SLOWER * len(ratios))}")
    print("slowest:", ", ".join(f"{name} {ratios[name]:.2f}" for name in sorted(ratios, key=ratios.__getitem__)[:10]))
    theirs, ours = (statistics.quantiles([pair[side].first_ms for pair in pairs.values()], n=20) for side in (0, 1))
    for name, at in (("median", 9), ("95th percentile", 18)):
        miss = " MISSED" * (ours[at] >= theirs[at])
        print(f"first frame, {name}: {ours[at]:.0f} ms, and llvmpipe {theirs[at]:.0f} ms{miss}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--screentone", required=True, help="the binary to time")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the sources and times.tsv")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--skip", type=int, default=0, help="leave out this many first")
    parser.add_argument("--size", default="640x360")
    parser.add_argument("--mesa", type=Path, help="the library folder of a second Mesa")
    args = parser.parse_args()
    shaders: list[Shader] = sample(args.folder, read_single, args.skip + args.count)[args.skip :]
    backends = [backend for backend in available_backends(args.screentone) if backend in FLOORS]
    pairs: dict[str, dict[str, tuple[Timing, Timing]]] = {backend: {} for backend in backends}
    args.out.mkdir(parents=True, exist_ok=True)
    with (args.out / "times.tsv").open("w", buffering=1) as table:
        print("shader", "back end", "llvmpipe frame", "first", "our frame", "first", sep="\t", file=table)
        for shader in shaders:
            shader.write_media(args.out)
            size, saved = f"--size={args.size}", args.out / shader.name
            command = [*shader.mesa_command(saved.with_suffix(".mesa.glsl")), size]
            mesas = list(filter(None, (time_mesa(command, mesa) for mesa in {None, args.mesa})))
            if not mesas:
                print(f"{shader.name} is left out: llvmpipe refuses it, or takes over {SECONDS} s")
                continue
            theirs = Timing(min(mesa.frame_ms for mesa in mesas), min(mesa.first_ms for mesa in mesas))
            options = [*shader.saved(saved.with_suffix(".glsl")), size, "--threads=1", "--json"]
            for backend in backends:
                if (ours := time_ours([args.screentone, "bench", *options, f"--backend={backend}"])) is None:
                    print(f"{shader.name} is left out: {backend} refuses it, or takes over {SECONDS} s")
                    continue
                pairs[backend][shader.name] = theirs, ours
                times = (theirs.frame_ms, theirs.first_ms, ours.frame_ms, ours.first_ms)
                print(shader.name, backend, *(f"{ms:.3f}" for ms in times), sep="\t", file=table)
    for backend in backends:
        summarise(backend, pairs[backend])


if __name__ == "__main__":
    main()
