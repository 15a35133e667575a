"""The sets of real shaders that real_speed.py times, and how each renderer is given one of them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import collection_isf
import collection_transitions
from collection import FRAME, read
from gl_render import FRAME_RATE
from subjects import SINGLE_TIME, Json, photo, read_project, read_single, sample, tabs_of

# At either end a transition would only copy one image.
PROGRESS = 0.4
COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


@dataclass
class Case:
    name: str
    source: str
    # The arguments of `screentone bench` and `render`, without the size and the time.
    ours: list[str]
    # What gl_timer.py is given, without the size.
    job: Json
    # The frame that is timed again and again. If there is none, the shader has buffers and runs on from frame 0.
    frame: int | None

    def frames(self, count: int) -> list[int]:
        """The frames of a round: one that is not timed, and then this many."""
        return list(range(count + 1)) if self.frame is None else [self.frame] * (count + 1)

    def has_loop(self) -> bool:
        return re.search(r"\b(for|while)\b", COMMENT.sub(" ", self.source)) is not None


@dataclass
class Sampling:
    folder: Path
    # Where the sources and the images are written.
    out: Path
    size: tuple[int, int]
    # How many to leave out from the start of the shuffled order.
    skip: int


def singles(sampling: Sampling, with_images: bool) -> Iterator[Case]:
    """Both sets of single passes are cut from one order, so that --skip leaves the same shaders out of each."""
    for shader in sample(sampling.folder, read_single, None)[sampling.skip :]:
        code = COMMENT.sub(" ", shader.source)
        if any(kind == "sampler2D" and name in code for name, kind in shader.channels.items()) != with_images:
            continue
        shader.write_media(sampling.out)
        ours = shader.saved(sampling.out / f"{shader.name}.glsl")
        theirs = shader.mesa_arguments(sampling.out / f"{shader.name}.mesa.glsl")
        job = {"kind": "single", "arguments": [*theirs, "--size={}x{}".format(*sampling.size)]}
        untimed = [argument for argument in ours if not argument.startswith("--time=")]
        yield Case(shader.name, shader.source, untimed, job, round(SINGLE_TIME * FRAME_RATE))


def projects(sampling: Sampling) -> Iterator[Case]:
    for project in sample(sampling.folder, read_project, None)[sampling.skip :]:
        if lack := project.lacks():
            print(f"{project.name} is passed over: it reads a {lack}, which llvmpipe cannot be given")
            continue
        project.write_media(sampling.out)
        export = sampling.out / f"{project.name}.json"
        export.write_text(json.dumps(project.export), encoding="utf-8")
        source = "\n".join(tab["code"] for tab in tabs_of(project.export))
        job = {"kind": "project", "export": str(export), "media": str(sampling.out)}
        yield Case(project.name, source, [str(export), f"--media={sampling.out}"], job, None)


def files(sampling: Sampling, ending: str) -> list[Path]:
    return sample(sampling.folder, lambda path: path if path.suffix == ending else None, None)[sampling.skip :]


def photos(sampling: Sampling, names: list[str]) -> dict[str, str]:
    return {name: str(photo(sampling.out, sampling.size, seed)) for seed, name in enumerate(names)}


def isf_filters(sampling: Sampling) -> Iterator[Case]:
    """In ISF, a filter is a file that has the input `inputImage`."""
    for shader in files(sampling, ".fs"):
        head, _, body = read(shader).partition("*/")
        header = head.partition("/*")[2]
        names = collection_isf.image_inputs(header)
        if "inputImage" not in names:
            continue
        images = photos(sampling, names)
        ours = [str(shader), *(f"--texture={name}={path}" for name, path in images.items())]
        has_buffers = any("TARGET" in entry for entry in collection_isf.parsed_header(header).get("PASSES", []))
        job = {"kind": "isf", "shader": str(shader), "images": images}
        yield Case(shader.stem, body, ours, job, None if has_buffers else FRAME)


def transitions(sampling: Sampling) -> Iterator[Case]:
    for shader in files(sampling, ".glsl"):
        source = read(shader)
        images = photos(sampling, ["hostFrom", "hostTo", *collection_transitions.own_images(source)])
        ours = [str(shader), *(f"--input={path}" for path in images.values()), f"--set=progress={PROGRESS}"]
        job = {"kind": "transition", "shader": str(shader), "images": images, "progress": PROGRESS}
        yield Case(shader.stem, source, ours, job, 0)


SETS: dict[str, Callable[[Sampling], Iterator[Case]]] = {
    "image": lambda sampling: singles(sampling, with_images=True),
    "no-image": lambda sampling: singles(sampling, with_images=False),
    "passes": projects,
    "isf": isf_filters,
    "transitions": transitions,
}
