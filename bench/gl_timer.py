"""Keep one real shader compiled on llvmpipe, and time its frames whenever real_speed.py asks.

The argument is a job, as JSON. The first line that it prints says that OpenGL has started. Each line that it then reads
is a round, as JSON, and is answered with a line of JSON. The first round also compiles the shader.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import moderngl

import collection_transitions
import gl_project
import gl_render
from collection import read
from gl_host import corners_of, first_error
from gl_isf import Filter
from subjects import Json
from verdicts import NoPictureError


@dataclass
class Scene:
    # It draws the frame of this number, and returns what holds the picture.
    draw: Callable[[int], moderngl.Framebuffer]
    # It empties the buffers.
    clear: Callable[[], None] = lambda: None


def still(ctx: moderngl.Context, job: Json, render: Callable[[], None]) -> Scene:
    target = ctx.framebuffer(ctx.renderbuffer(tuple(job["size"]), 4))
    target.use()

    def draw(_frame: int) -> moderngl.Framebuffer:
        render()
        return target

    return Scene(draw)


def images_of(job: Json) -> dict[str, Path]:
    return {name: Path(path) for name, path in job["images"].items()}


def single(ctx: moderngl.Context, job: Json) -> Scene:
    args = gl_render.argument_parser().parse_args(job["arguments"])
    program = gl_render.program_of(ctx, args, gl_render.bind_textures(ctx, args))
    return still(ctx, job, partial(ctx.vertex_array(program, []).render, vertices=3))


def transition(ctx: moderngl.Context, job: Json) -> Scene:
    source = read(Path(job["shader"]))
    width, height = job["size"]
    values = collection_transitions.defaults(source) | {"progress": [job["progress"]], "ratio": [width / height]}
    # The images have the picture's size, so nothing of them is cropped.
    values |= {"hostFromShown": [1, 1], "hostToShown": [1, 1]}
    compile_pair = partial(corners_of, ctx, values=values, images=images_of(job))
    return still(ctx, job, collection_transitions.in_either_dialect(source, compile_pair).render)


def isf(ctx: moderngl.Context, job: Json) -> Scene:
    effect = Filter(ctx, Path(job["shader"]), images_of(job), tuple(job["size"]))
    return Scene(effect.draw, effect.clear)


def project(ctx: moderngl.Context, job: Json) -> Scene:
    passes = gl_project.Passes(ctx, Path(job["export"]), Path(job["media"]), tuple(job["size"]))

    def draw(frame: int) -> moderngl.Framebuffer:
        passes.draw_buffers(frame)
        return passes.draw_image(frame)

    return Scene(draw, passes.clear)


SCENES = {"single": single, "transition": transition, "isf": isf, "project": project}


def serve(ctx: moderngl.Context, job: Json) -> None:
    """A round is like `screentone bench`: it starts from empty buffers, and its first frame is not among the timed."""
    scene = None
    for line in sys.stdin:
        request = json.loads(line)
        start = time.perf_counter()
        scene = scene or SCENES[job["kind"]](ctx, job)
        scene.clear()
        first, *timed = request["frames"]
        target = scene.draw(first)
        target.read(components=4)
        first_ms = (time.perf_counter() - start) * 1e3
        times = []
        for frame in timed:
            start = time.process_time()
            target = scene.draw(frame)
            ctx.finish()
            times.append((time.process_time() - start) * 1e3)
        if request["picture"]:
            gl_render.picture_of(target, "RGB").save(request["picture"], compress_level=1)
        print(json.dumps({"frame_ms": min(times), "first_ms": first_ms}), flush=True)


def main() -> None:
    ctx = gl_render.llvmpipe_context()
    print("{}", flush=True)
    try:
        serve(ctx, json.loads(sys.argv[1]))
    except NoPictureError as failure:
        print(json.dumps({"error": failure.detail}))
    except (OSError, ValueError, moderngl.Error) as error:
        print(json.dumps({"error": first_error(str(error))}))


if __name__ == "__main__":
    main()
