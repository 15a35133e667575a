"""Time Screentone beside Mesa's llvmpipe and SwiftShader, at 1920x1080 on one thread, and print the ratios."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import gl_render
from machine import available_backends
from subjects import photo
from swiftshader import CHROMIUM, SwiftShader, swiftshader

HERE = Path(__file__).parent
SIZE = "1920x1080"
TENFOLD = "6072x3415"
# The least speed-up wanted of two threads.
TWO_THREADS = 1.8
BACKENDS = ("avx512", "avx2")
FRAMES = 5
LINEAR_CLAMPED = ("--filter=linear", "--wrap=clamp")


@dataclass(frozen=True)
class Workload:
    """A picture that each renderer draws. The others read `workloads/NAME.glsl`."""

    name: str
    shader: str
    # The least speed-up over llvmpipe that is wanted of each of BACKENDS. With none, only Screentone draws it.
    floors: tuple[float, ...]
    values: dict[str, float] = field(default_factory=dict)
    seconds: float = 0.0
    # The name of its text directive, whose texture Mesa is given.
    atlas: str | None = None
    # Whether iChannel0 is a photo of the picture's size.
    reads_photo: bool = False
    # How Screentone samples the photo, if not in its default way. The others always sample it linear and clamped.
    sampling: tuple[str, ...] = ()

    def options(self, size: str = SIZE) -> list[str]:
        settings = [f"--set={name}={value}" for name, value in self.values.items()]
        return ["--size", size, "--time", str(self.seconds), *settings]

    def photo_options(self, folder: Path, size: str = SIZE) -> list[str]:
        return [f"--texture=iChannel0={photo(folder, gl_render.size(size))}"] if self.reads_photo else []

    def our_arguments(self, folder: Path, size: str = SIZE) -> list[str]:
        return [self.shader, *self.options(size), *self.photo_options(folder, size), *self.sampling]

    def their_arguments(self, screentone: str, folder: Path) -> list[str]:
        """Return the arguments of gl_render.py and swiftshader.py."""
        images = [*self.photo_options(folder), *atlas_options(screentone, self, folder), *LINEAR_CLAMPED]
        return [str(HERE / "workloads" / f"{self.name}.glsl"), *self.options(), *images]


WORKLOADS = (
    Workload("halftone", "halftone_dots", (15, 10), {"density": 6, "size": 0.4, "phase": 0, "ink": 0.9}),
    Workload("contour", "contour_bands", (10, 7), {"frequency": 3, "bands": 6, "phase": 0, "contrast": 0.8}),
    Workload("tileset", str(HERE / "workloads/tileset.glsl"), (5, 3), seconds=1, atlas="iTiles"),
    Workload("warp", str(HERE / "workloads/warp.glsl"), (5, 3.5), seconds=1),
    Workload("mandelbrot", str(HERE / "workloads/mandelbrot.glsl"), (4.5, 3), seconds=1),
    Workload("raymarch", str(HERE / "workloads/raymarch.glsl"), (2.7, 2), seconds=1),
    Workload("fbm", str(HERE / "workloads/fbm.glsl"), (2.2, 1.6), seconds=1),
    Workload("grade", str(HERE / "workloads/grade.glsl"), (9, 8), seconds=1, reads_photo=True),
    Workload("blur", str(HERE / "workloads/blur.glsl"), (4, 3.3), seconds=1, reads_photo=True),
    Workload("tube", str(HERE / "workloads/tube.glsl"), (2.4, 2), seconds=1, reads_photo=True, sampling=LINEAR_CLAMPED),
)
# It has a feedback buffer, and is timed only in the table of threads.
FEEDBACK = Workload("reaction", str(HERE / "workloads/reaction.glsl"), ())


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


def time_mesa(arguments: list[str], libraries: Path | None) -> tuple[str, float, float]:
    """Return Mesa's version, its time for a frame without read-back, and for compiling and a first frame."""
    env = os.environ | {"LP_NUM_THREADS": "0"} | ({"LD_LIBRARY_PATH": str(libraries)} if libraries else {})
    result = json.loads(output_of([sys.executable, str(HERE / "gl_render.py"), *arguments, f"--bench={FRAMES}"], env))
    return result["version"].split()[-1], result["no_readback_cpu_min_ms"], result["compile_first_frame_ms"]


def time_frames(
    screentone: str, workload: Workload, folder: Path, backend: str = "auto", threads: int = 1, size: str = SIZE
) -> float:
    runs = 2 * FRAMES if size == SIZE else 2
    options = [f"--threads={threads}", f"--backend={backend}", f"--runs={runs}", "--json"]
    report = output_of([screentone, "bench", *workload.our_arguments(folder, size), *options])
    return float(json.loads(report)["min_ms"])


def time_command(screentone: str, workload: Workload, folder: Path) -> tuple[float, float]:
    """Return the milliseconds from starting `render` until it has written a PNG and ended, and its peak MiB."""
    command = [screentone, "render", *workload.our_arguments(folder), "-o", str(folder / "picture.png")]
    start = time.perf_counter()
    output_of(command)
    elapsed = (time.perf_counter() - start) * 1e3
    # A child of this process would report this process's memory as its own.
    output_of(["/usr/bin/time", "-f", "%M", "-o", str(folder / "memory"), *command])
    return elapsed, int((folder / "memory").read_text()) / 1024


def compare(
    screentone: str,
    mesas: list[Path | None],
    browser: SwiftShader | None,
    workloads: list[Workload],
    rounds: int,
    folder: Path,
) -> None:
    backends = [backend for backend in available_backends(screentone) if backend in BACKENDS]
    columns = ["llvmpipe ms (Mesa)"]
    for backend in backends:
        columns += [f"{backend} ms", "speed-up (floor)"]
    if browser:
        columns += ["SwiftShader ms", *(f"{backend} speed-up" for backend in backends)]
    print("| Shader |" + "".join(f" {column} |" for column in columns))
    print("|---|" + "--:|" * len(columns))
    commands = []
    for workload in workloads:
        theirs, swift, whole, ours = [], [], [], defaultdict(list)
        arguments = workload.their_arguments(screentone, folder)
        if browser:
            browser.load(gl_render.argument_parser().parse_args(arguments))
        # Rounds take turns, so that a busy spell does not fall on one side alone.
        for _ in range(rounds):
            theirs += [time_mesa(arguments, mesa) for mesa in mesas]
            for backend in backends:
                ours[backend].append(time_frames(screentone, workload, folder, backend))
            if browser:
                swift += [browser.time_frame() for _ in range(FRAMES)]
            whole.append(time_command(screentone, workload, folder))
        version, frame, _ = min(theirs, key=lambda timing: timing[1])
        row = f"| {workload.name} | {frame:.1f} ({version}) |"
        for backend in backends:
            least, floor = min(ours[backend]), workload.floors[BACKENDS.index(backend)]
            row += f" {least:.2f} | {frame / least:.1f} ({floor:g}){'' if frame / least >= floor else ' MISSED'} |"
        if browser:
            row += f" {min(swift):.1f} |" + "".join(f" {min(swift) / min(ours[backend]):.1f} |" for backend in backends)
        print(row, flush=True)
        first, command = min(timing[2] for timing in theirs), min(elapsed for elapsed, _ in whole)
        memory = max(peak for _, peak in whole)
        commands.append(f"| {workload.name} | {first:.0f} | {command:.1f} | {command / first:.2f} | {memory:.0f} |")
    print("\n| Shader | llvmpipe compile and first frame, ms | whole `render`, ms | ratio | peak MiB |")
    print("|---|--:|--:|--:|--:|", *commands, sep="\n")


def scale(screentone: str, workloads: list[Workload], rounds: int, folder: Path) -> None:
    print("\n| Shader | two threads' speed-up | time a pixel at ten times the area |", "|---|--:|--:|", sep="\n")
    for workload in workloads:
        cases = ((1, SIZE), (2, SIZE), (1, TENFOLD))
        turns = [[time_frames(screentone, workload, folder, "auto", *case) for case in cases] for _ in range(rounds)]
        one, two, large = map(min, zip(*turns, strict=True))
        miss = " MISSED" * (one / two < TWO_THREADS)
        print(f"| {workload.name} | {one / two:.2f}{miss} | {large / one / 10:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help="time only these")
    parser.add_argument("--screentone", required=True, help="the binary to time")
    parser.add_argument("--mesa", type=Path, help="the library folder of a second Mesa")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--table", choices=["frames", "threads"], help="print only this one")
    args = parser.parse_args()
    known = [workload.name for workload in (*WORKLOADS, FEEDBACK)]
    if unknown := set(args.names) - set(known):
        parser.error(f"no workload {', '.join(sorted(unknown))}; the choices are {', '.join(known)}")
    workloads = [workload for workload in (*WORKLOADS, FEEDBACK) if workload.name in (args.names or known)]
    compared = [workload for workload in workloads if workload.floors]
    mesas: list[Path | None] = [None, args.mesa] if args.mesa else [None]
    with tempfile.TemporaryDirectory() as folder:
        if compared and args.table != "threads":
            has_chromium = shutil.which(CHROMIUM) is not None
            if not has_chromium:
                print(f"There is no {CHROMIUM} on the PATH, so SwiftShader is left out.")
            with swiftshader() if has_chromium else nullcontext() as browser:
                compare(args.screentone, mesas, browser, compared, args.rounds, Path(folder))
        if args.table != "frames":
            scale(args.screentone, workloads, args.rounds, Path(folder))


if __name__ == "__main__":
    main()
