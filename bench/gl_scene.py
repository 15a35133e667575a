#!/usr/bin/env python3
"""Draw scenes with Screentone, and with Mesa from what `bind` prints, and fail if the pictures differ.

Mesa is given the same triangles and the lowered GLSL. The matrices are the usual ones of OpenGL, and are built here.
"""

from __future__ import annotations

import argparse
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import moderngl
import numpy as np
from PIL import Image

from gl_render import llvmpipe_context, picture_of, set_uniforms, size
from scenes import Floats, Json, bindings, card, group, mesh, save, scene, torus, turn

VERTEX_SHADER = """#version 300 es
uniform mat4 transform;
in vec3 position;
in vec2 uv;
out vec2 v_engine_uv;
void main() {
    v_engine_uv = uv;
    gl_Position = transform * vec4(position, 1.);
}"""
FRAGMENT_SHADER = """#version 300 es
precision highp float;
precision highp int;
{inputDeclarations}
{uniformDeclarations}
{functionDeclarations}
out vec4 shown;
void main() {{
    shown = vec4(pow({expression}, vec3(1. / 2.2)), 1.);
}}"""
# Mesa takes its UVs from corners that it has rounded, which moves a sharp edge in a material by a hair.
LEVELS = 2
# The share of the pixels that may differ by more than that.
TOLERANCE = 0.0005


@dataclass
class Case:
    name: str
    stage: Json
    presets: dict[str, tuple[str, Json]]
    seconds: float = 0.0


def cases() -> Iterator[Case]:
    shapes = [card("card"), card("tiled", 3), torus("ring", 41, 21)]
    flat = turn([1, 0, 0], -90)
    nodes = [
        mesh("floor", "tiled", "green", rotationXYZW=flat, scale=[6, 6, 1], translation=[0, -1, 0]),
        group("outer", rotationXYZW=turn([1, 2, 0.5], 40), scale=[1, 0.7, 1.2], translation=[-0.8, 0, 0]),
        group("inner", parentId="outer", rotationXYZW=turn([1, 0, 0], 75), translation=[1.1, 0, 0]),
        mesh("first", "ring", "paint", parentId="outer"),
        mesh("second", "ring", "red", parentId="inner", scale=[0.9, 0.9, 0.9]),
        mesh("sign", "card", "blue", rotationXYZW=turn([0, 1, 0], -35), translation=[1.4, 0.1, -0.4]),
        mesh("turned_away", "card", "red", rotationXYZW=turn([0, 1, 0], 170), translation=[-1, 0, 2]),
        group("hidden", visible=False),
        mesh("veil", "card", "blue", parentId="hidden", translation=[0, 0, 2]),
    ]
    above = scene(shapes, nodes, eye=[1, 1.5, 4], up=[0.2, 1, 0])
    clipped = scene(shapes, nodes, eye=[0.3, -0.2, 2.4], fovYDegrees=95, near=1.6, far=5.5)
    grazing = scene(shapes, nodes, eye=[2, -0.7, 3], target=[0, -0.6, 0], near=0.01)
    base: dict[str, tuple[str, Json]] = {
        "green": ("contour_bands", {"frequency": 1}),
        "paint": ("neon_plasma", {}),
        "blue": ("halftone_dots", {"density": 3}),
    }
    extended: dict[str, tuple[str, Json]] = {
        "green": ("marble", {}),
        "paint": ("lava", {}),
        "blue": ("truchet", {"tiles": 3, "path": "#F04020"}),
    }
    yield Case("unlit", above, {})
    yield Case("unlit, cut by both planes", clipped, {})
    yield Case("base materials", above, base)
    yield Case("base materials, cut by both planes", clipped, base)
    yield Case("a floor that passes under the eye", grazing, base)
    yield Case("extended materials, after 1.5 s", above, extended, 1.5)


def local_matrix(node: Json) -> Floats:
    x, y, z, w = node["rotationXYZW"]
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) @ np.diag(node["scale"])
    matrix[:3, 3] = node["translation"]
    return matrix


def world_matrix(node: Json, nodes: dict[str, Json]) -> Floats:
    parent = np.eye(4) if node["parentId"] is None else world_matrix(nodes[node["parentId"]], nodes)
    return parent @ local_matrix(node)


def camera_matrix(camera: Json, aspect: float) -> Floats:
    back = np.subtract(camera["eye"], camera["target"])
    right = np.cross(camera["up"], back)
    view = np.eye(4)
    view[:3, :3] = [axis / np.linalg.norm(axis) for axis in (right, np.cross(back, right), back)]
    view[:3, 3] = -view[:3, :3] @ camera["eye"]
    focal = 1 / math.tan(math.radians(camera["fovYDegrees"]) / 2)
    near, far = camera["near"], camera["far"]
    depth = [0, 0, (near + far) / (near - far), 2 * near * far / (near - far)]
    projection = np.array([[focal / aspect, 0, 0, 0], [0, focal, 0, 0], depth, [0, 0, -1, 0]], dtype=float)
    return np.array(projection @ view, dtype=np.float64)


def by_key(items: list[Json], key: str) -> dict[str, Json]:
    return {item[key]: item for item in items}


def program_of(ctx: moderngl.Context, prepared: Json, material: str, seconds: float) -> moderngl.Program:
    colour = by_key(prepared["scene"]["materials"], "id")[material]["color"]
    parts = {
        "inputDeclarations": "in vec2 v_engine_uv;",
        "uniformDeclarations": "",
        "functionDeclarations": "",
        "expression": "vec3({}, {}, {})".format(*colour),
    }
    values = {"mat_aspect": [1.0], "mat_time": [seconds]}
    if entry := by_key(prepared["loweredBindings"], "materialId").get(material):
        parts |= entry["lowered"]
        resolved = by_key(prepared["resolvedBindings"], "materialId")[material]["binding"]["uniforms"]
        for uniform in entry["lowered"]["uniformLayout"]:
            values[uniform["glslName"]] = np.ravel(resolved[uniform["name"]]).tolist()
    program = ctx.program(vertex_shader=VERTEX_SHADER, fragment_shader=FRAGMENT_SHADER.format_map(parts))
    set_uniforms(program, values)
    return program


def draw_with_mesa(ctx: moderngl.Context, prepared: Json, extent: tuple[int, int], seconds: float) -> Image.Image:
    stage = prepared["scene"]
    target = ctx.framebuffer(ctx.renderbuffer(extent, 4), ctx.depth_renderbuffer(extent))
    target.use()
    red, green, blue = (light ** (1 / 2.2) for light in stage["background"])
    target.clear(red, green, blue, 1.0)
    ctx.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
    camera = camera_matrix(stage["camera"], extent[0] / extent[1])
    for node in stage["draws"]:
        shape = by_key(stage["geometries"], "id")[node["geometryId"]]
        program = program_of(ctx, prepared, node["materialId"], seconds)
        transform = camera @ world_matrix(node, by_key(stage["nodes"], "id"))
        set_uniforms(program, {"transform": transform.T.ravel().tolist()})
        attributes = [
            (ctx.buffer(np.array(shape[key], dtype="f4").tobytes()), layout, name)
            for key, layout, name in (("positions", "3f", "position"), ("uvs", "2f", "uv"))
            if program.get(name, None) is not None
        ]
        ctx.vertex_array(program, attributes, ctx.buffer(np.array(shape["indices"], dtype="u4").tobytes())).render()
    return picture_of(target, "RGB")


def compare(ctx: moderngl.Context, case: Case, args: argparse.Namespace, folder: Path) -> bool:
    stage, bound = save(folder, case.stage, bindings(args.screentone, case.presets))
    prepared = json.loads(subprocess.check_output([args.screentone, "bind", stage, bound]))
    theirs = draw_with_mesa(ctx, prepared, args.size, case.seconds)
    options = ["--size", "{}x{}".format(*args.size), "--time", str(case.seconds), "-o", str(folder / "ours.png")]
    subprocess.run([args.screentone, "render", stage, "--bindings", bound, *options], check=True)
    ours = Image.open(folder / "ours.png").convert("RGB")
    if args.keep:
        Image.fromarray(np.hstack([np.asarray(ours), np.asarray(theirs)])).save(args.keep / f"{case.name}.png")
    differences = np.abs(np.asarray(ours, dtype=int) - np.asarray(theirs, dtype=int)).max(axis=-1)
    share = float((differences > LEVELS).mean())
    print(f"{case.name:36} {share:7.3%} of the pixels differ by more than {LEVELS} levels")
    return share <= TOLERANCE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screentone", type=Path, required=True)
    parser.add_argument("--size", type=size, default=(481, 321), metavar="WxH")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save each pair of pictures here, ours on the left")
    args = parser.parse_args()
    ctx = llvmpipe_context()
    with tempfile.TemporaryDirectory() as folder:
        agreements = [compare(ctx, case, args, Path(folder)) for case in cases()]
    if not all(agreements):
        sys.exit(f"error: no more than {TOLERANCE:.2%} may differ")


if __name__ == "__main__":
    main()
