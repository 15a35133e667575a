"""Time whole `render` commands for each format, and an MP4 beside llvmpipe piped to the same ffmpeg."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed import HERE, SIZE, WORKLOADS, atlas_options

FPS = 30
SECONDS = 5
FILM = ["--size", SIZE, "--fps", str(FPS), "--duration", str(SECONDS)]
TILESET = next(workload for workload in WORKLOADS if workload.name == "tileset")
COMMANDS = (
    "halftone_dots --size 16384x16384 -o a.png",
    "caustics --size 3840x2160 -o a.png",
    "caustics --size 3840x2160 --compression balanced -o a.png",
    "caustics --size 3840x2160 --samples 4 --depth 16 -o a.png",
    "caustics --size 3840x2160 -o a.jpg",
    "caustics --size 3840x2160 -o a.webp",
    "caustics --size 3840x2160 -o a.exr",
    "contour_bands --size 640x640 --loop -o a.gif",
    "contour_bands --size 640x640 --loop -o a.apng",
    "contour_bands --size 640x640 --loop -o a.webm",
)


def measure(command: list[str], folder: Path) -> tuple[float, float]:
    """Return the seconds that a command takes, and the peak MiB of its largest process."""
    start = time.perf_counter()
    subprocess.run(["/usr/bin/time", "-f", "%M", "-o", "memory", *command], cwd=folder, check=True)
    return time.perf_counter() - start, int((folder / "memory").read_text()) / 1024


def ffmpeg_settings(screentone: str, folder: Path) -> list[str]:
    """Return the arguments that `render` gives ffmpeg for the film, without the file's name."""
    spy = folder / "spy"
    spy.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > arguments\nexec ffmpeg "$@"\n')
    spy.chmod(0o755)
    measure(
        [screentone, "render", TILESET.shader, *FILM, "--frames", "0..1", "--ffmpeg", str(spy), "-o", "a.mp4"], folder
    )
    return (folder / "arguments").read_text().splitlines()[:-1]


def time_mesa(options: list[str], settings: list[str], libraries: Path | None, folder: Path) -> float:
    env = os.environ | ({"LD_LIBRARY_PATH": str(libraries)} if libraries else {})
    film = ["--size", SIZE, "--frames", str(FPS * SECONDS), "--fps", str(FPS)]
    start = time.perf_counter()
    draw = [sys.executable, str(HERE / "gl_render.py"), TILESET.shader, *film, *options]
    with subprocess.Popen(draw, stdout=subprocess.PIPE, env=env) as drawing:
        subprocess.run(["ffmpeg", "-y", *settings, str(folder / "mesa.mp4")], stdin=drawing.stdout, check=True)
    if drawing.returncode:
        raise subprocess.CalledProcessError(drawing.returncode, draw)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screentone", required=True, help="the binary to time")
    parser.add_argument("--mesa", type=Path, help="the library folder of a second Mesa")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    screentone = str(Path(args.screentone).resolve())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        settings, atlas = ffmpeg_settings(screentone, folder), atlas_options(screentone, TILESET, folder)
        ours, theirs = [], []
        for _ in range(args.rounds):
            ours.append(measure([screentone, "render", TILESET.shader, *FILM, "-o", "a.mp4"], folder)[0])
            theirs += [time_mesa(atlas, settings, mesa, folder) for mesa in {None, args.mesa}]
        ratio = min(ours) / min(theirs)
        print(f"A {SECONDS} s {SIZE} MP4 of the tileset: {min(ours):.2f} s, and {min(theirs):.2f} s from llvmpipe")
        print(f"Ratio {ratio:.2f} (at most 1){' MISSED' if ratio >= 1 else ''}\n")

        print("| `render …` | seconds | peak MiB | file, MB |\n|---|--:|--:|--:|")
        for command in COMMANDS:
            words = command.split()
            seconds, memory = min(measure([screentone, "render", *words], folder) for _ in range(args.rounds))
            size = (folder / words[-1]).stat().st_size / 1e6
            print(f"| `{command}` | {seconds:.2f} | {memory:.0f} | {size:.1f} |", flush=True)


if __name__ == "__main__":
    main()
