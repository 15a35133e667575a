"""Time a filter and a transition over 1080p clips, beside ffmpeg alone and llvmpipe between two ffmpeg pipes."""

from __future__ import annotations

import argparse
import os
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed import HERE, SIZE
from subjects import photo

FPS = 30
SECONDS = 10
# The most CPU time that a colour grade to raw frames should take, over that of ffmpeg decoding the clip to RGBA.
MOST_OVER_DECODING = 2.0
FFMPEG = "ffmpeg -nostdin -v error -y"
FADE = "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress); }"
# These are the settings with which `render` writes an MP4.
H264 = (
    "-vf scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd "
    "-pix_fmt yuv420p -c:v libx264 -preset veryfast -crf 19"
)


def run(line: str, folder: Path) -> tuple[float, float]:
    """Return the CPU seconds of a shell line with all its children, and the seconds that it lasts."""

    def cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    cpu, start = cpu_seconds(), time.perf_counter()
    subprocess.run(["bash", "-o", "pipefail", "-c", line], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return cpu_seconds() - cpu, time.perf_counter() - start


def make_clip(name: str, seed: int, folder: Path) -> None:
    """Write a clip that pans over a picture with a photograph's detail, at a bit rate that is usual for 1080p."""
    picture = shlex.quote(str(photo(folder, (2600, 1400), seed)))
    pan = f"format=yuv420p,loop=-1:1,setpts=N/{FPS}/TB,crop={SIZE.replace('x', ':')}:2*n:n"
    coding = "-c:v libx264 -preset veryfast -b:v 8M -colorspace bt709"
    run(f"{FFMPEG} -i {picture} -vf '{pan}' -r {FPS} -t {SECONDS} {coding} {name}", folder)


def lines(screentone: str, mesa: Path | None) -> dict[str, str]:
    grade = shlex.quote(str(HERE / "workloads/grade.glsl"))
    libraries = f"LD_LIBRARY_PATH={shlex.quote(str(mesa.resolve()))} " if mesa else ""
    script = shlex.join([sys.executable, str(HERE / "gl_render.py")])
    decode = f"{FFMPEG} -i a.mp4 -f rawvideo -pix_fmt rgba -"
    llvmpipe = f"{decode} | {libraries}{script} {grade} --size {SIZE} --frames {FPS * SECONDS} --piped iChannel0"
    encode = f"ffmpeg -v error -y -f rawvideo -pix_fmt rgba -s {SIZE} -r {FPS} -i - {H264} out.mp4"
    xfade = f"{FFMPEG} -i a.mp4 -i b.mp4 -filter_complex xfade=duration=1:offset={SECONDS - 1}"
    return {
        "ffmpeg, decoding to RGBA": decode,
        "grade to raw frames": f"{screentone} render {grade} -i a.mp4 --format rgba -o -",
        "llvmpipe, grade to raw frames": llvmpipe,
        "grade to MP4": f"{screentone} render {grade} -i a.mp4 -o out.mp4",
        "llvmpipe, grade to MP4": f"{llvmpipe} | {encode}",
        "a fade to MP4": f"{screentone} render fade.glsl -i a.mp4 -i b.mp4 -o out.mp4",
        "ffmpeg's xfade to MP4": f"{xfade} {H264.split(' ', 2)[2]} out.mp4",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screentone", required=True, help="the binary to time")
    parser.add_argument("--mesa", type=Path, help="the library folder of a Mesa to use in place of the system's")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    commands = lines(shlex.quote(os.path.abspath(args.screentone)), args.mesa)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "fade.glsl").write_text(FADE)
        make_clip("a.mp4", 0, folder)
        make_clip("b.mp4", 1, folder)
        # Rounds take turns, so that a busy spell does not fall on one command alone.
        rounds = [{title: run(line, folder) for title, line in commands.items()} for _ in range(args.rounds)]
    cpu = {title: min(times[title][0] for times in rounds) for title in commands}
    print("| Job | CPU seconds | Seconds |\n|---|--:|--:|")
    for title in commands:
        print(f"| {title} | {cpu[title]:.2f} | {min(times[title][1] for times in rounds):.2f} |")
    ratio = cpu["grade to raw frames"] / cpu["ffmpeg, decoding to RGBA"]
    miss = " MISSED" * (ratio > MOST_OVER_DECODING)
    print(f"\nThe grade takes {ratio:.2f} times the CPU time of decoding (at most {MOST_OVER_DECODING:g}){miss}")


if __name__ == "__main__":
    main()
