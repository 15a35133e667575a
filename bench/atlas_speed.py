"""Time the bake of a 50-character tileset beside OpenCV's exact distance transforms of its mask, on one thread."""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import cv2

ROOT = Path(__file__).resolve().parent.parent
# As many as the crate's benchmark makes.
RUNS = 10
# The most that the bake may take, as a share of OpenCV's time.
CEILING = 0.5


def time_bake(mask: Path) -> tuple[float, float]:
    """Return the milliseconds of the fastest bake and of the first, and write the glyphs to `mask`."""
    command = ["cargo", "bench", "--quiet", "--locked", "-p", "screentone-atlas", "--bench", "tileset"]
    run = subprocess.run([*command, "--", "--mask", str(mask)], cwd=ROOT, check=True, stdout=subprocess.PIPE)
    result = json.loads(run.stdout)
    return result["min_ms"], result["first_ms"]


def time_opencv(mask: Path) -> float:
    """Return the least milliseconds for the distances inside and outside the mask, into buffers made beforehand."""
    inside = cv2.imread(str(mask), cv2.IMREAD_GRAYSCALE)
    if inside is None:
        raise SystemExit(f"The benchmark left no readable mask at {mask}.")
    sides = [(side, side.astype("float32")) for side in (inside, cv2.bitwise_not(inside))]
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        for side, distances in sides:
            cv2.distanceTransform(side, cv2.DIST_L2, cv2.DIST_MASK_PRECISE, distances)
        times.append((time.perf_counter() - start) * 1e3)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be 1 or more")
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        mask = Path(folder) / "mask.pgm"
        # Rounds take turns, so that a busy spell does not fall on one side alone.
        rounds = [(*time_bake(mask), time_opencv(mask)) for _ in range(args.rounds)]
    ours, first, theirs = (min(times) for times in zip(*rounds, strict=True))
    print(f"| 50-character tileset | whole bake, ms | OpenCV {cv2.__version__}, two transforms, ms | ratio (ceiling) |")
    print("|---|--:|--:|--:|")
    for name, bake in (("fastest bake", ours), ("first bake of a process", first)):
        verdict = "" if bake / theirs < CEILING else " MISSED"
        print(f"| {name} | {bake:.1f} | {theirs:.1f} | {bake / theirs:.2f} ({CEILING:g}){verdict} |")


if __name__ == "__main__":
    main()
