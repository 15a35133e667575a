#!/usr/bin/env python3
"""Run the original passes of a Shadertoy export on Mesa's llvmpipe, as the site runs them, and save the last frame."""

from __future__ import annotations

import argparse
import json
import struct
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import moderngl
from PIL import Image

from gl_render import (
    EMPTY_UNITS,
    FRAME_RATE,
    first_program,
    fragment_sources,
    llvmpipe_context,
    picture_of,
    provided_values,
    set_channel_sizes,
    set_uniforms,
    size,
)
from subjects import BUFFER_IDS, SAMPLERS, Json, cube_faces, kind_of, media_path, tabs_of

FILTERS = {
    "nearest": (moderngl.NEAREST, moderngl.NEAREST),
    "linear": (moderngl.LINEAR, moderngl.LINEAR),
    "mipmap": (moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR),
}
ANY_TEXTURE = moderngl.Texture | moderngl.TextureCube | moderngl.Texture3D


@dataclass
class Pass:
    program: moderngl.Program
    triangle: moderngl.VertexArray
    # Each input, its sampler, and its texture unless it reads a buffer.
    inputs: list[tuple[Json, moderngl.Sampler, ANY_TEXTURE | None]]
    # What was drawn last comes first.
    targets: list[moderngl.Framebuffer]


def buffer_number(port: Json) -> int:
    return BUFFER_IDS.index(str(port["id"])) % 4


def pixels(path: Path, is_flipped: bool) -> tuple[tuple[int, int], bytes]:
    image = Image.open(path).convert("RGBA")
    return image.size, (image.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if is_flipped else image).tobytes()


def load(ctx: moderngl.Context, port: Json, media: Path) -> ANY_TEXTURE | None:
    path, is_flipped = media / media_path(port), str(port["sampler"].get("vflip")).lower() == "true"
    texture: ANY_TEXTURE
    match kind_of(port):
        case "buffer":
            return None
        case "keyboard":
            texture = ctx.texture((256, 3), 1, bytes(768))
        case "music" | "musicstream" | "mic":
            texture = ctx.texture((512, 2), 1, bytes(512) + bytes([128]) * 512)
        case "texture":
            extent, data = pixels(path, is_flipped)
            texture = ctx.texture(extent, 4, data)
        case "cubemap":
            faces = [pixels(face, is_flipped) for face in cube_faces(path)]
            order = (0, 1, 3, 2, 4, 5) if is_flipped else range(6)
            texture = ctx.texture_cube(faces[0][0], 4, b"".join(faces[face][1] for face in order))
        case "volume":
            data = path.read_bytes()
            width, height, depth, channels = struct.unpack_from("<3IB", data, 4)
            texture = ctx.texture3d((width, height, depth), channels, data[20:])
        case other:
            raise ValueError(f"a {other} input is not supported")
    texture.build_mipmaps()
    return texture


def prepare(ctx: moderngl.Context, tab: Json, common: str, media: Path, extent: tuple[int, int]) -> Pass:
    ports = {port["channel"]: port for port in tab["inputs"]}.values()
    declared = "".join(
        f"uniform highp {SAMPLERS[kind_of(port)]} iChannel{port['channel']};"
        for port in ports
        if kind_of(port) in SAMPLERS
    )
    program = first_program(ctx, fragment_sources(f"{declared}\n{common}\n{tab['code']}"))
    inputs = []
    for port in ports:
        settings = {"filter": "nearest", "wrap": "clamp"} if kind_of(port) == "keyboard" else port["sampler"]
        repeats = settings.get("wrap") == "repeat"
        sampler = ctx.sampler(repeats, repeats, repeats, FILTERS[settings.get("filter", "linear")])
        inputs.append((port, sampler, load(ctx, port, media)))
    targets = [ctx.framebuffer(ctx.texture(extent, 4, dtype="f4" if tab["type"] == "buffer" else "f1")) for _ in "12"]
    for target in targets:
        target.clear()
    return Pass(program, ctx.vertex_array(program, []), inputs, targets)


def draw(current: Pass, buffers: dict[int, Pass], extent: tuple[int, int], frame: int) -> None:
    units = {f"iChannel{n}": [float(EMPTY_UNITS + n)] for n in range(4)}
    sizes = {}
    for port, sampler, given in current.inputs:
        name, texture = f"iChannel{port['channel']}", given
        if texture is None:
            if buffer_number(port) not in buffers:
                continue
            drawn: Any = buffers[buffer_number(port)].targets[0].color_attachments[0]
            if port["sampler"].get("filter") == "mipmap":
                drawn.build_mipmaps()
            texture = drawn
        texture.use(port["channel"])
        sampler.use(port["channel"])
        units[name], sizes[name] = [port["channel"]], texture.size
    set_channel_sizes(current.program, sizes)
    set_uniforms(current.program, provided_values(extent, frame / FRAME_RATE) | units)
    current.targets.reverse()
    current.targets[0].use()
    current.triangle.render(vertices=3)


class Passes:
    """An export's buffers and its image."""

    def __init__(self, ctx: moderngl.Context, export: Path, media: Path, extent: tuple[int, int]) -> None:
        tabs = tabs_of(json.loads(export.read_text(encoding="utf-8-sig")))
        common = next((tab["code"] for tab in tabs if tab["type"] == "common"), "")
        self.extent = extent
        self.buffers = {
            buffer_number(tab["outputs"][0]): prepare(ctx, tab, common, media, extent)
            for tab in tabs
            if tab["type"] == "buffer"
        }
        self.image = prepare(ctx, next(tab for tab in tabs if tab["type"] == "image"), common, media, extent)

    def clear(self) -> None:
        for buffer in self.buffers.values():
            for target in buffer.targets:
                target.clear()

    def draw_buffers(self, frame: int) -> None:
        # The site runs them in the export's order, whatever their letters.
        for buffer in self.buffers.values():
            draw(buffer, self.buffers, self.extent, frame)

    def draw_image(self, frame: int) -> moderngl.Framebuffer:
        draw(self.image, self.buffers, self.extent, frame)
        return self.image.targets[0]


def render(args: argparse.Namespace) -> None:
    passes = Passes(llvmpipe_context(), args.export, args.media, args.size)
    for frame in range(args.frames):
        passes.draw_buffers(frame)
    picture_of(passes.draw_image(args.frames - 1), "RGB").save(args.output, "PNG")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", type=Path)
    parser.add_argument("--size", type=size, required=True, metavar="WxH")
    parser.add_argument("--frames", type=int, default=1, metavar="N", help="run N frames, at 60 a second")
    parser.add_argument("--media", type=Path, required=True, help="the folder that the export's paths start from")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="PNG")
    try:
        render(parser.parse_args())
    except (OSError, ValueError, moderngl.Error) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
