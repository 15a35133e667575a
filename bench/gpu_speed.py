"""Time the GPU back end beside OpenGL on the same adapter, at 1920x1080 with read-back, and print the ratios."""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from pathlib import Path

from speed import FRAMES, HERE, WORKLOADS, atlas_options, output_of

# The least share of OpenGL's speed that is wanted.
TARGET = 0.9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screentone", required=True, help="the binary to time")
    parser.add_argument("--renderer", help="part of OpenGL's name for the adapter, if not the first word of ours")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    bench = [args.screentone, "bench", "--backend", "gpu", "--runs", str(FRAMES), "--json"]
    adapter = json.loads(output_of([*bench, "woven", "--size", "1x1"]))["adapter"]
    opengl = [sys.executable, str(HERE / "gl_render.py"), f"--bench={FRAMES}"]
    opengl.append(f"--renderer={args.renderer or adapter.split()[0]}")
    print(adapter, "", "| Shader | OpenGL, ms | `gpu`, ms | speed |", "|---|--:|--:|--:|", sep="\n")
    with tempfile.TemporaryDirectory() as folder:
        for workload in WORKLOADS:
            # The two sides would sample a photo differently.
            if workload.reads_photo:
                continue
            atlas = atlas_options(args.screentone, workload, Path(folder))
            commands = [[*opengl, str(HERE / "workloads" / f"{workload.name}.glsl"), *atlas], [*bench, workload.shader]]
            # Rounds take turns, so that a busy spell does not fall on one side alone.
            rounds = [
                [json.loads(output_of([*command, *workload.options()]))["min_ms"] for command in commands]
                for _ in range(args.rounds)
            ]
            theirs, ours = map(min, zip(*rounds, strict=True))
            miss = "" if theirs / ours >= TARGET else " MISSED"
            print(f"| {workload.name} | {theirs:.2f} | {ours:.2f} | {theirs / ours:.2f}{miss} |", flush=True)


if __name__ == "__main__":
    main()
