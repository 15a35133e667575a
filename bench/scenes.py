"""Builds scenes and their bindings as JSON, for the comparison with Mesa and for the benchmark."""

from __future__ import annotations

import json
import math
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Json = dict[str, Any]
Floats = NDArray[np.float64]

SPACE = {"version": 0, "coordinateSystem": "right-handed-y-up", "positionUnit": "scene"}
COLOURS = {"red": [0.8, 0.05, 0.02], "green": [0.1, 0.6, 0.2], "blue": [0.02, 0.1, 0.9], "paint": [1, 1, 1]}


def geometry(name: str, positions: ArrayLike, normals: ArrayLike, uvs: ArrayLike, indices: ArrayLike) -> Json:
    """Numbers are rounded, so that the largest scene fits in a file and none is too small for a 32-bit float."""
    arrays = {"positions": positions, "normals": normals, "uvs": uvs}
    lists = {key: np.round(np.asarray(array, dtype=float), 7).ravel().tolist() for key, array in arrays.items()}
    header = {"format": "barocss-gpu-triangle-geometry", **SPACE, "id": name, "winding": "ccw"}
    return header | lists | {"indices": np.ravel(indices).tolist()}


def card(name: str, repeats: float = 1) -> Json:
    """A square from -1 to 1, which faces +z."""
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    positions = np.column_stack([2 * corners - 1, np.zeros(4)])
    return geometry(name, positions, [[0, 0, 1]] * 4, corners * repeats, [0, 1, 2, 0, 2, 3])


def torus(name: str, around: int, across: int) -> Json:
    """A ring of radius 1 about the z axis, with this many vertices each way."""
    u, v = np.meshgrid(np.linspace(0, 1, around), np.linspace(0, 1, across), indexing="ij")
    centres = np.stack([np.cos(u * math.tau), np.sin(u * math.tau), 0 * u], axis=-1)
    normals = centres * np.cos(v * math.tau)[..., None] + np.sin(v * math.tau)[..., None] * [0, 0, 1]
    first = np.arange(around * across).reshape(around, across)[:-1, :-1, None]
    indices = first + np.array([0, across, across + 1, 0, across + 1, 1])
    return geometry(name, centres + 0.4 * normals, normals, np.stack([u, v], axis=-1), indices)


def turn(axis: Sequence[float], degrees: float) -> list[float]:
    half = math.radians(degrees) / 2
    return [*(part / math.hypot(*axis) * math.sin(half) for part in axis), math.cos(half)]


def group(name: str, **keys: Any) -> Json:
    rest = {"translation": [0, 0, 0], "rotationXYZW": [0, 0, 0, 1], "scale": [1, 1, 1]}
    return {"id": name, "type": "group", "parentId": None, "visible": True} | rest | keys


def mesh(name: str, shape: str, material: str, **keys: Any) -> Json:
    return group(name, type="mesh", geometryId=shape, materialId=material, **keys)


def scene(geometries: Sequence[Json], nodes: Sequence[Json], **camera: Any) -> Json:
    usual = {"eye": [0, 0, 4], "target": [0, 0, 0], "up": [0, 1, 0], "fovYDegrees": 50, "near": 0.1, "far": 50}
    unlit = {"type": "unlit", "colorSpace": "linear"}
    return {
        "format": "barocss-gpu-engine-scene",
        **SPACE,
        "id": "stage",
        "background": [0.02, 0.03, 0.05],
        "camera": usual | camera,
        "geometries": geometries,
        "materials": [{"id": name, **unlit, "color": colour} for name, colour in COLOURS.items()],
        "nodes": nodes,
    }


def bindings(screentone: Path, presets: Mapping[str, tuple[str, Json]]) -> Json:
    """Bind a preset, with values for its uniforms, to each of these materials."""
    entries = []
    for material, (preset, uniforms) in presets.items():
        ir = subprocess.check_output([screentone, "export", preset, "--to", "ir", "-o", "-"])
        entries.append({"materialId": material, "material": json.loads(ir), "uniforms": uniforms})
    header = {"format": "barocss-gpu-engine-uv-repeating-material-bindings", "version": 0, "sceneId": "stage"}
    return header | {"bindings": entries}


def save(folder: Path, stage: Json, bound: Json) -> tuple[Path, Path]:
    paths = folder / "scene.json", folder / "bindings.json"
    for path, data in zip(paths, (stage, bound), strict=True):
        path.write_text(json.dumps(data, separators=(",", ":")), encoding="utf-8")
    return paths
