"""Time Screentone beside Mesa's llvmpipe, at 1920x1080 on one thread, and print the ratios."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from machine import available_backends

HERE = Path(__file__).parent
SIZE = "1920x1080"
TENFOLD = "6072x3415"
# The least speed-up wanted of two threads.
TWO_THREADS = 1.8
BACKENDS = ("avx512", "avx2")
FRAMES = 5


@dataclass(frozen=True)
class Workload:
    """A picture that both renderers draw. Mesa reads `workloads/NAME.glsl`."""

    name: str
    shader: str
    # The least speed-up wanted of each of BACKENDS.
    floors: tuple[float, float]
    values: dict[str, float] = field(default_factory=dict)
    seconds: float = 0.0
    # The name of its text directive, whose texture Mesa is given.
    atlas: str | None = None

    def options(self, size: str = SIZE) -> list[str]:
        settings = [f"--set={name}={value}" for name, value in self.values.items()]
        return ["--size", size, "--time", str(self.seconds), *settings]


WORKLOADS = (
    Workload("halftone", "halftone_dots", (15, 10), {"density": 6, "size": 0.4, "phase": 0, "ink": 0.9}),
    Workload("contour", "contour_bands", (10, 7), {"frequency": 3, "bands": 6, "phase": 0, "contrast": 0.8}),
    Workload("tileset", str(HERE / "workloads/tileset.glsl"), (5, 3), seconds=1, atlas="iTiles"),
    Workload("warp", str(HERE / "workloads/warp.glsl"), (5, 3.5), seconds=1),
    Workload("mandelbrot", str(HERE / "workloads/mandelbrot.glsl"), (4.5, 3), seconds=1),
    Workload("raymarch", str(HERE / "workloads/raymarch.glsl"), (2.7, 2), seconds=1),
    Workload("fbm", str(HERE / "workloads/fbm.glsl"), (2.2, 1.6), seconds=1),
)


def output_of(command: list[str], env: dict[str, str] | None = None) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=env).stdout


def atlas_options(screentone: str, workload: Workload, folder: Path) -> list[str]:
    """Return the options that give Mesa the workload's atlas and its companions."""
    if (name := workload.atlas) is None:
        return []
    metrics = json.loads(output_of([screentone, "atlas", workload.shader, name, "-o", str(folder / "atlas.png")]))
    columns, rows = metrics["grid"]
    return [
        f"--atlas={name}={folder / 'atlas.png'}",
        f"--set={name}Grid={columns},{rows}",
        f"--set={name}Count={metrics['count']}",
    ]


def time_mesa(workload: Workload, libraries: Path | None, atlas: list[str]) -> tuple[str, float, float]:
    """Return Mesa's version, its time for a frame without read-back, and for compiling and a first frame."""
    env = os.environ | {"LP_NUM_THREADS": "0"} | ({"LD_LIBRARY_PATH": str(libraries)} if libraries else {})
    shader = HERE / "workloads" / f"{workload.name}.glsl"
    command = [sys.executable, str(HERE / "gl_render.py"), str(shader), *workload.options(), "--bench", str(FRAMES)]
    result = json.loads(output_of([*command, *atlas], env))
    return result["version"].split()[-1], result["no_readback_cpu_min_ms"], result["compile_first_frame_ms"]


def time_frames(
    screentone: str, workload: Workload, backend: str = "auto", threads: int = 1, size: str = SIZE
) -> float:
    runs = 2 * FRAMES if size == SIZE else 2
    options = [*workload.options(size), f"--threads={threads}", f"--backend={backend}", f"--runs={runs}", "--json"]
    return float(json.loads(output_of([screentone, "bench", workload.shader, *options]))["min_ms"])


def time_command(screentone: str, workload: Workload, folder: Path) -> tuple[float, float]:
    """Return the milliseconds from starting `render` until it has written a PNG and ended, and its peak MiB."""
    command = [screentone, "render", workload.shader, *workload.options(), "-o", str(folder / "picture.png")]
    start = time.perf_counter()
    output_of(command)
    elapsed = (time.perf_counter() - start) * 1e3
    # A child of this process would report this process's memory as its own.
    output_of(["/usr/bin/time", "-f", "%M", "-o", str(folder / "memory"), *command])
    return elapsed, int((folder / "memory").read_text()) / 1024


def compare(screentone: str, mesas: list[Path | None], workloads: list[Workload], rounds: int, folder: Path) -> None:
    backends = [backend for backend in available_backends(screentone) if backend in BACKENDS]
    print("| Shader | llvmpipe ms (Mesa) |" + "".join(f" {backend} ms | speed-up (floor) |" for backend in backends))
    print("|---|--:|" + "--:|--:|" * len(backends))
    commands = []
    for workload in workloads:
        theirs, whole, ours = [], [], defaultdict(list)
        atlas = atlas_options(screentone, workload, folder)
        # Rounds take turns, so that a busy spell does not fall on one side alone.
        for _ in range(rounds):
            theirs += [time_mesa(workload, mesa, atlas) for mesa in mesas]
            for backend in backends:
                ours[backend].append(time_frames(screentone, workload, backend))
            whole.append(time_command(screentone, workload, folder))
        version, frame, _ = min(theirs, key=lambda timing: timing[1])
        row = f"| {workload.name} | {frame:.1f} ({version}) |"
        for backend in backends:
            least, floor = min(ours[backend]), workload.floors[BACKENDS.index(backend)]
            row += f" {least:.2f} | {frame / least:.1f} ({floor:g}){'' if frame / least >= floor else ' MISSED'} |"
        print(row, flush=True)
        first, command = min(timing[2] for timing in theirs), min(elapsed for elapsed, _ in whole)
        memory = max(peak for _, peak in whole)
        commands.append(f"| {workload.name} | {first:.0f} | {command:.1f} | {command / first:.2f} | {memory:.0f} |")
    print("\n| Shader | llvmpipe compile and first frame, ms | whole `render`, ms | ratio | peak MiB |")
    print("|---|--:|--:|--:|--:|", *commands, sep="\n")


def scale(screentone: str, workloads: list[Workload], rounds: int) -> None:
    print("\n| Shader | two threads' speed-up | time a pixel at ten times the area |", "|---|--:|--:|", sep="\n")
    for workload in workloads:
        cases = ((1, SIZE), (2, SIZE), (1, TENFOLD))
        turns = [[time_frames(screentone, workload, "auto", *case) for case in cases] for _ in range(rounds)]
        one, two, large = map(min, zip(*turns, strict=True))
        miss = " MISSED" * (one / two < TWO_THREADS)
        print(f"| {workload.name} | {one / two:.2f}{miss} | {large / one / 10:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help="time only these")
    parser.add_argument("--screentone", required=True, help="the binary to time")
    parser.add_argument("--mesa", type=Path, help="the library folder of a second Mesa")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    known = [workload.name for workload in WORKLOADS]
    if unknown := set(args.names) - set(known):
        parser.error(f"no workload {', '.join(sorted(unknown))}; the choices are {', '.join(known)}")
    workloads = [workload for workload in WORKLOADS if workload.name in (args.names or known)]
    with tempfile.TemporaryDirectory() as folder:
        compare(args.screentone, [None, args.mesa] if args.mesa else [None], workloads, args.rounds, Path(folder))
    scale(args.screentone, workloads, args.rounds)


if __name__ == "__main__":
    main()
