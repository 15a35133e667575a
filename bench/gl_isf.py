"""A small ISF host on OpenGL, for timing filters. VVISF, which judges their pictures, needs a C++ build and X."""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import moderngl
from PIL import Image

from collection import read
from collection_isf import parsed_header
from gl_host import corners_of
from gl_render import FRAME_RATE, Values, set_uniforms
from subjects import Json
from verdicts import NoPictureError

TYPES = {"float": "float", "long": "int", "bool": "bool", "event": "bool", "point2D": "vec2", "color": "vec4"}
# Some files compile in only one of these.
VERSIONS = ("330", "120")
PRELUDE = """
uniform float TIME, TIMEDELTA;
uniform vec4 DATE;
uniform int FRAMEINDEX, PASSINDEX;
uniform vec2 RENDERSIZE;
varying vec2 isf_FragNormCoord;
#define vv_FragNormCoord isf_FragNormCoord
#define IMG_SIZE(image) _ ## image ## _imgSize
#define IMG_NORM_PIXEL(image, place) texture2D(image, place)
#define IMG_PIXEL(image, place) texture2D(image, (place) / _ ## image ## _imgSize)
#define IMG_THIS_NORM_PIXEL(image) texture2D(image, isf_FragNormCoord)
#define IMG_THIS_PIXEL(image) texture2D(image, isf_FragNormCoord)
"""
VERTEX_PRELUDE = """
attribute vec2 hostCorner;
void isf_vertShaderInit() {
    isf_FragNormCoord = 0.5 * (hostCorner + 1.0);
    gl_Position = vec4(hostCorner, 0.0, 1.0);
}
"""
PLAIN_VERTEX = "void main() { isf_vertShaderInit(); }"
# A vertex shader may move the picture's corners, so they are drawn in place of a covering triangle.
CORNERS = (-1, -1, 1, -1, -1, 1, 1, 1)
OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
FUNCTIONS: dict[str, Callable[..., float]] = {"floor": math.floor, "ceil": math.ceil, "min": min, "max": max}


def evaluate(node: ast.expr, values: Values) -> float:
    match node:
        case ast.Constant(int() | float() as number):
            return number
        case ast.Name(name) if name in values:
            return values[name][0]
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            return OPERATORS[type(op)](evaluate(left, values), evaluate(right, values))
        case ast.Call(ast.Name(name), arguments) if name in FUNCTIONS:
            return FUNCTIONS[name](*(evaluate(argument, values) for argument in arguments))
    raise ValueError(f"a pass's size has {ast.unparse(node)}, which is not supported")


def side_of(description: Json, side: str, values: Values) -> int:
    """Work out a pass's WIDTH or HEIGHT."""
    formula = str(description.get(side, side)).replace("$", "").strip()
    return max(1, math.floor(evaluate(ast.parse(formula, mode="eval").body, values)))


def default_of(port: Json) -> list[float]:
    """Return the value that Screentone gives an input that is not set."""
    given: Any = port.get("DEFAULT")
    match port["TYPE"]:
        case "float":
            least = float(port.get("MIN", 0))
            most = float(port.get("MAX", 1))
            return [(least + most) / 2 if given is None else min(max(float(given), least), most)]
        case "long":
            return [float(given or 0)]
        case "bool":
            return [1 if given is None else float(given)]
        case "event":
            return [0]
        case "point2D":
            return list(given or [0, 0])
        case "color":
            return list(given or [0, 0, 0, 0])
    raise ValueError(f"an input of the type {port['TYPE']} is not supported")


@dataclass
class Buffer:
    unit: int
    # What was drawn last comes first.
    targets: list[moderngl.Framebuffer]


class Filter:
    """An ISF file with its inputs at their defaults. Every image is linear and clamped."""

    def __init__(
        self, ctx: moderngl.Context, shader: Path, images: Mapping[str, Path], extent: tuple[int, int]
    ) -> None:
        head, _, body = read(shader).partition("*/")
        header = parsed_header(head.partition("/*")[2])
        imported = {name: shader.parent / entry["PATH"] for name, entry in header.get("IMPORTED", {}).items()}
        images = {**images, **imported}
        controls = [port for port in header.get("INPUTS", []) if port["TYPE"] != "image"]
        values = {port["NAME"]: default_of(port) for port in controls}
        self.passes: list[Json] = header.get("PASSES") or [{}]
        self.picture = ctx.framebuffer(ctx.renderbuffer(extent, 4))
        self.buffers: dict[str, Buffer] = {}
        variables = values | {"WIDTH": [float(extent[0])], "HEIGHT": [float(extent[1])]}
        for description in self.passes:
            if (name := description.get("TARGET")) and name not in self.buffers:
                unit = 1 + len(images) + len(self.buffers)
                self.buffers[name] = buffer_of(ctx, description, variables, unit)
                values[name] = [unit]

        sizes = {name: image_size(path) for name, path in images.items()}
        sizes |= {name: buffer.targets[0].size for name, buffer in self.buffers.items()}
        declared = "".join(f"uniform {TYPES[port['TYPE']]} {port['NAME']};\n" for port in controls)
        for name, size in sizes.items():
            declared += f"uniform sampler2D {name}; uniform vec2 _{name}_imgSize; uniform vec4 _{name}_imgRect;\n"
            values |= {f"_{name}_imgSize": [*size], f"_{name}_imgRect": [0, 0, *size]}
        own_vertex = shader.with_suffix(".vs")
        vertex = VERTEX_PRELUDE + (read(own_vertex) if own_vertex.exists() else PLAIN_VERTEX)

        def compiled(version: str) -> moderngl.VertexArray:
            prelude = f"#version {version}\n{PRELUDE}{declared}"
            return corners_of(ctx, prelude + vertex, prelude + body, values, images, CORNERS)

        try:
            self.corners = compiled(VERSIONS[0])
        except NoPictureError:
            self.corners = compiled(VERSIONS[1])

    def clear(self) -> None:
        for buffer in self.buffers.values():
            for target in buffer.targets:
                target.clear()

    def draw(self, frame: int) -> moderngl.Framebuffer:
        """Draw every pass, and return the target of the last."""
        seconds = frame / FRAME_RATE
        clock: Values = {"TIME": [seconds], "TIMEDELTA": [1 / FRAME_RATE], "FRAMEINDEX": [frame]}
        set_uniforms(self.corners.program, clock | {"DATE": [2000, 1, 1, seconds]})
        target = self.picture
        for index, description in enumerate(self.passes):
            for buffer in self.buffers.values():
                texture: Any = buffer.targets[0].color_attachments[0]
                texture.use(buffer.unit)
            target = self.picture
            if written := self.buffers.get(description.get("TARGET", "")):
                written.targets.reverse()
                target = written.targets[0]
            set_uniforms(self.corners.program, {"PASSINDEX": [index], "RENDERSIZE": [*target.size]})
            target.use()
            self.corners.render(moderngl.TRIANGLE_STRIP)
        return target


def image_size(path: Path) -> tuple[int, int]:
    with Image.open(path) as image:
        return image.size


def buffer_of(ctx: moderngl.Context, description: Json, variables: Values, unit: int) -> Buffer:
    size = side_of(description, "WIDTH", variables), side_of(description, "HEIGHT", variables)
    textures = [ctx.texture(size, 4, dtype="f4" if description.get("FLOAT") else "f1") for _ in range(2)]
    for texture in textures:
        texture.repeat_x = texture.repeat_y = False
    return Buffer(unit, [ctx.framebuffer(texture) for texture in textures])
