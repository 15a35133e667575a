#!/usr/bin/env python3
"""Time whole runs of `screentone render` on scenes at the format's limits, from the JSON to a PNG.

Each has 32 meshes of one geometry, with a bound material, and 524,288 placed vertices or within a hundred of that.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from scenes import Floats, Json, bindings, geometry, mesh, save, scene, torus, turn

MESHES = 32
VERTICES = 524_288 // MESHES
TRIANGLES = VERTICES // 3
MOST_TRIANGLES = 131_072
HUGE = np.array([[-30.0, -20, 0], [30, -20, 0], [0, 40, 0]])
SLIVER = np.array([[-3.0, -2, 0], [-2.99, -2, 0], [3, 2, 0]])


def stacked(shape: Json, step: float, degrees: float = 0) -> Json:
    """Each mesh is this far in front of the one before, which is the worst order for a depth buffer."""
    tilt = turn([1, 1, 0], degrees)
    nodes = [mesh(f"m{n}", "shape", "paint", translation=[0, 0, n * step], rotationXYZW=tilt) for n in range(MESHES)]
    return scene([shape], nodes)


def facing(corners: Floats, indices: object = None) -> Json:
    """Triangles that face +z, more or less. With no indices, each has its own three vertices."""
    points = corners.reshape(-1, 3)
    listed = np.arange(len(points)) if indices is None else np.asarray(indices)
    return geometry("shape", points, [[0, 0, 1]] * len(points), points[:, :2] / 4, listed)


def noise(*shape: int) -> Floats:
    return np.random.default_rng(1).uniform(-1, 1, shape)


def rings(shape: Json) -> Json:
    places = [[n % 8 - 3.5, n // 8 - 1.5, -0.3 * (n % 3)] for n in range(MESHES)]
    nodes = [mesh(f"m{n}", "shape", "paint", translation=place, scale=[0.6] * 3) for n, place in enumerate(places)]
    return scene([shape], nodes)


def layers() -> Json:
    return stacked(facing(HUGE + np.linspace(0, 0.03, TRIANGLES)[:, None, None] * [0, 0, 1]), 0.03)


def shared(corners: Floats) -> Json:
    """The most triangles that a geometry may have, each with its corners from three clouds of vertices."""
    picks = np.random.default_rng(2).integers(0, TRIANGLES, (MOST_TRIANGLES, 3))
    return facing(corners, 3 * picks + [0, 1, 2])


def shared_slivers() -> Json:
    corners = SLIVER + noise(TRIANGLES, 3, 3) * [0.004, 0, 0.001]
    corners[:, 2] += noise(TRIANGLES, 1) * [2, 0, 0]
    return stacked(shared(corners), 0.01)


SCENES: dict[str, Callable[[], Json]] = {
    "rings": lambda: rings(torus("shape", 128, 128)),
    "layers": layers,
    "coplanar": lambda: stacked(facing(HUGE + noise(TRIANGLES, 3, 3) * [5, 5, 0]), 0, 30),
    "crossing": lambda: stacked(facing(HUGE + noise(TRIANGLES, 3, 3) * [5, 5, 3]), 0.01),
    "heap": lambda: stacked(facing(HUGE / 20 + noise(TRIANGLES, 1, 3) * 2 + noise(TRIANGLES, 3, 3) / 3), 0.01),
    "slivers": lambda: stacked(facing(SLIVER + noise(TRIANGLES, 1, 3) * [3, 0, 0.1]), 0.01),
    "most-crossing": lambda: stacked(shared(HUGE + noise(TRIANGLES, 3, 3) * [5, 5, 3]), 0.01),
    "most-slivers": shared_slivers,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screentone", type=Path, required=True)
    parser.add_argument("--size", default="1280x720", metavar="WxH")
    parser.add_argument("--samples", default="1", metavar="N")
    parser.add_argument("names", nargs="*", metavar="SCENE", help=f"any of {', '.join(SCENES)} (default: all)")
    args = parser.parse_args()
    bound = bindings(args.screentone, {"paint": ("halftone_dots", {})})
    print(f"{'scene':14} {'triangles':>10} {'seconds':>8} {'CPU s':>7}")
    with tempfile.TemporaryDirectory() as folder:
        for name in args.names or SCENES:
            stage = SCENES[name]()
            scene_file, bindings_file = save(Path(folder), stage, bound)
            options = ["--size", args.size, "--samples", args.samples, "-o", Path(folder) / "out.png"]
            start = time.perf_counter()
            used = os.times()
            subprocess.run([args.screentone, "render", scene_file, "--bindings", bindings_file, *options], check=True)
            seconds = time.perf_counter() - start
            cpu = os.times().children_user + os.times().children_system - used.children_user - used.children_system
            triangles = MESHES * len(stage["geometries"][0]["indices"]) // 3
            print(f"{name:14} {triangles:10,} {seconds:8.2f} {cpu:7.2f}", flush=True)


if __name__ == "__main__":
    main()
