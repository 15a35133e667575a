"""Compile and draw other hosts' shaders on Mesa's llvmpipe, in this process, so that hundreds are cheap."""

from __future__ import annotations

import ctypes
import os
import re
from array import array
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import moderngl

from collection import HEIGHT, WIDTH, keep, read
from gl_render import Values, bind_texture, llvmpipe_context, picture_of, set_channel_sizes, set_uniforms
from verdicts import MESA, NoPictureError

FRAGMENT_SHADER, LINK_STATUS = 0x8B30, 0x8B82
COVERING_TRIANGLE = (-1, -1, 3, -1, -1, 3)
# What a shader with no #version may be, with what a host puts before it.
DIALECTS = {
    "100": "#extension GL_OES_standard_derivatives : enable\nprecision highp float;",
    "300 es": "precision highp float;",
    "120": "",
    "430": "",
}
VERSION = re.compile(r"(?m)^[ \t]*#[ \t]*version[ \t]+(\d+(?: \w+)?).*")
INCLUDE = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]+"([^"\n]+)".*')


@cache
def context() -> moderngl.Context:
    os.environ.update(MESA)
    return llvmpipe_context()


def first_error(log: str) -> str:
    return next((line for line in log.splitlines() if "error" in line), log)


def compile_error(source: str) -> str | None:
    """Compile and link a fragment shader alone, which moderngl cannot, so that its varyings need no source."""
    context()
    gl = ctypes.CDLL("libGL.so.1")
    program = gl.glCreateShaderProgramv(FRAGMENT_SHADER, 1, ctypes.byref(ctypes.c_char_p(source.encode())))
    linked = ctypes.c_int()
    gl.glGetProgramiv(program, LINK_STATUS, ctypes.byref(linked))
    log = ctypes.create_string_buffer(1 << 16)
    gl.glGetProgramInfoLog(program, len(log), None, log)
    gl.glDeleteProgram(program)
    return None if linked.value else first_error(log.value.decode(errors="replace"))


def with_includes(path: Path, folders: list[Path], seen: set[Path]) -> str:
    """Paste each included file in once, as glslViewer does."""

    def paste(line: re.Match[str]) -> str:
        candidates = ((folder / line[1]).resolve() for folder in (path.parent, *folders))
        found = next((candidate for candidate in candidates if candidate.is_file()), None)
        if found is None:
            return f"#error there is no {line[1]}"
        if found in seen:
            return ""
        seen.add(found)
        return with_includes(found, folders, seen)

    return INCLUDE.sub(paste, read(path))


def in_dialect(version: str, source: str) -> str:
    """Put a shader that has no #version into one of DIALECTS."""
    if version in {"300 es", "430"} and "gl_FragColor" in source:
        source = "out vec4 hostColor;\n" + re.sub(r"\bgl_FragColor\b", "hostColor", source)
    return f"#version {version}\n{DIALECTS[version]}\n{source}\n"


def dialect_of(source: str, passes: list[str]) -> str:
    """The first version in which Mesa compiles every pass. A pass is the lines that define its macros."""
    stated = VERSION.search(source)
    body = VERSION.sub("", source)
    problems = []
    for version in [stated[1]] if stated else DIALECTS:
        wholes = (
            f"#version {version}\n{macros}{body}" if stated else in_dialect(version, macros + body) for macros in passes
        )
        error = next(filter(None, map(compile_error, wholes)), None)
        if error is None:
            return version
        problems.append(f"{version}: {error}")
    raise NoPictureError("refused", "; ".join(problems))


def compile_verdict(
    record: Path, shader: Path, folders: list[Path], passes: list[str], failure: NoPictureError | None
) -> tuple[str, str]:
    """Set Screentone's failure, if it had one, against whether Mesa compiles the shader, which `record` keeps."""
    try:
        keep(record, lambda: record.write_text(dialect_of(with_includes(shader, folders, set()), passes)))
    except NoPictureError as refusal:
        if failure is None:
            return "taken, though Mesa refuses", refusal.detail
        return "Mesa refuses too" if failure.verdict == "refused" else failure.verdict, failure.detail
    mesa = f"Mesa compiles it as {read(record)}"
    return (failure.verdict, f"{failure.detail} ({mesa})") if failure else ("taken", mesa)


def corners_of(
    ctx: moderngl.Context,
    vertex: str,
    fragment: str,
    values: Values,
    images: Mapping[str, Path],
    corners: tuple[float, ...] = COVERING_TRIANGLE,
) -> moderngl.VertexArray:
    """Prepare the corners for drawing, as the attribute `hostCorner`. Images are linear and clamped."""
    try:
        program = ctx.program(vertex_shader=vertex, fragment_shader=fragment)
    except moderngl.Error as error:
        raise NoPictureError("refused", first_error(str(error))) from None
    sizes = {}
    for unit, (name, path) in enumerate(images.items(), start=1):
        sizes[name] = bind_texture(ctx, str(path), unit, repeats=False, mipmaps=False)
        set_uniforms(program, {name: [unit]})
    set_channel_sizes(program, sizes)
    set_uniforms(program, values)
    return ctx.vertex_array(program, ctx.buffer(array("f", corners)), "hostCorner")


def draw(vertex: str, fragment: str, values: Values, images: Mapping[str, Path], picture: Path) -> None:
    """Draw a triangle that covers the picture, and save it."""
    ctx = context()
    triangle = corners_of(ctx, vertex, fragment, values, images)
    target = ctx.framebuffer(ctx.renderbuffer((WIDTH, HEIGHT), 4))
    target.use()
    target.clear()
    triangle.render()
    picture_of(target, "RGBA").save(picture)
    triangle.program.release()
