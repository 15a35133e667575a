"""Times a call from Python with a new 1080p array, beside the frame that `screentone bench` reports.

Run it with the wheel installed: python bench/python_call.py
"""

import argparse
import json
import statistics
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import screentone

RUNS = 40
INVERT = "void mainImage(out vec4 c, vec2 at) { c = 1. - texture(iChannel0, at / iResolution.xy); }"
SWIRL = "void mainImage(out vec4 c, vec2 at) { c = texture(iChannel0, (at + 9. * sin(at.yx / 50.)) / iResolution.xy); }"


def frame_ms(shader: str, photo: Path) -> float:
    command: list[str | Path] = [Path(sysconfig.get_path("scripts"), "screentone"), "bench", shader, "-i", photo]
    return float(json.loads(subprocess.check_output([*command, f"--runs={RUNS}", "--json"]))["median_ms"])


def call_ms(shader: screentone.Shader, photos: list[NDArray[np.uint8]]) -> float:
    times = []
    for run in range(RUNS + 2):
        start = time.perf_counter()
        shader.render(inputs=[photos[run % len(photos)]])
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[2:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="how many times the two are timed by turns")
    rounds = parser.parse_args().rounds
    scene = screentone.Shader.open("raymarch")
    rgba = [scene.render((1920, 1080), time=seconds) for seconds in range(4)]
    arrays = {"RGBA": rgba, "RGB": [np.ascontiguousarray(photo[..., :3]) for photo in rgba]}

    print("| Shader | `bench` (ms) | Limit (ms) | RGBA call (ms) | RGB call (ms) |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        photo = Path(folder, "photo.png")
        scene.save(photo, (1920, 1080))
        own = {Path(folder, "invert.glsl"): INVERT, Path(folder, "swirl.glsl"): SWIRL}
        for path, source in own.items():
            path.write_text(source)
        for name in [*map(str, own), "dither", "halftone", "crt", "vhs", "bloom"]:
            shader = screentone.Shader.open(name)
            turns = [
                [frame_ms(name, photo), *(call_ms(shader, photos) for photos in arrays.values())] for _ in range(rounds)
            ]
            frame, *calls = (statistics.median(column) for column in zip(*turns, strict=True))
            cells = " | ".join(f"{ms:.1f}" for ms in [frame, max(1.3 * frame, frame + 3), *calls])
            print(f"| {Path(name).stem} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
