"""Time whole `check` commands of one small GLSL file and of many, and print their ratio."""

from __future__ import annotations

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

FILES = 60
# The many files should take at most this many times as long as one, or else less than this many milliseconds.
RATIO = 18
QUICK_MS = 600
# The most that each file after the first should add.
FURTHER_MS = 10
# Each file has its own number, so that no cache can answer for it.
SOURCE = """void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = fragCoord / iResolution.xy;
    fragColor = vec4(uv, 0.5 + 0.5 * sin(iTime + NUMBER.0 * uv.x), 1.0);
}
"""


def time_check(screentone: str, files: list[Path]) -> float:
    start = time.perf_counter()
    subprocess.run([screentone, "check", *files], check=True, stdout=subprocess.DEVNULL)
    return (time.perf_counter() - start) * 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screentone", required=True, help="the binary to time")
    parser.add_argument("--rounds", type=int, default=10)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.glsl") for number in range(1, FILES + 1)]
        for file in files:
            file.write_text(SOURCE.replace("NUMBER", file.stem), encoding="utf-8")
        # Rounds take turns, so that a busy spell does not fall on one case alone.
        rounds = [[time_check(args.screentone, some) for some in (files[:1], files)] for _ in range(args.rounds)]
    one, many = map(min, zip(*rounds, strict=True))
    further = (many - one) / (FILES - 1)
    ratio_miss = " MISSED" * (many / one > RATIO and many >= QUICK_MS)
    further_miss = " MISSED" * (further > FURTHER_MS)
    print("| `check` of small GLSL files | measured | wanted |", "|---|--:|--:|", sep="\n")
    print(f"| one, ms | {one:.1f} | |")
    print(f"| {FILES}, ms | {many:.1f} | |")
    print(f"| ratio | {many / one:.1f}{ratio_miss} | at most {RATIO}, or {FILES} in under {QUICK_MS} ms |")
    print(f"| each after the first, ms | {further:.1f}{further_miss} | at most {FURTHER_MS} |")


if __name__ == "__main__":
    main()
