"""What compare.py and real_speed.py draw: single passes and whole Shadertoy projects, with generated images."""

from __future__ import annotations

import copy
import itertools
import json
import random
import struct
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

HERE = Path(__file__).parent
SIZE = "--size=192x108"
FRAMES = 10
# The second at which a single pass is drawn.
SINGLE_TIME = 1.3
SAMPLERS = {"cubemap": "samplerCube", "volume": "sampler3D"}
# Of Buffers A to D: the site's, then the API's.
BUFFER_IDS = ["4dXGR8", "XsXGR8", "4sXGR8", "XdfGR8", "257", "258", "259", "260"]

Json = dict[str, Any]
T = TypeVar("T")


def tabs_of(export: Json) -> list[Json]:
    return list(export.get("Shader", export).get("renderpass", []))


def kind_of(port: Json) -> str:
    return str(port.get("ctype", port.get("type")))


def media_path(port: Json) -> str:
    return "/".join(part for part in str(port.get("filepath", port.get("src"))).split("/") if part.strip("."))


def cube_faces(first: Path) -> list[Path]:
    return [first, *(first.with_stem(f"{first.stem}_{face}") for face in range(1, 6))]


def waves(side: int, phase: float = 0) -> NDArray[np.uint8]:
    """Smooth colours, with no two channels or corners alike, that tile."""
    v, u = np.mgrid[0:side, 0:side] * (2 * np.pi / side)
    angles = [u + 2 * np.sin(v), 2 * v + np.sin(3 * u) + np.pi / 2, 3 * u - v + 1]
    return np.asarray(127.5 + 120 * np.sin(np.dstack(angles) + phase), dtype=np.uint8)


def photo(folder: Path, size: tuple[int, int], seed: int = 0) -> Path:
    """Return a PNG that has a photograph's mix of broad colours, hard edges and grain. It is written only once."""
    width, height = size
    path = folder / f"photo-{seed}-{width}x{height}.png"
    if path.exists():
        return path
    generator = np.random.default_rng(seed)

    def noise(cells: int, resampling: Image.Resampling) -> Image.Image:
        texels = generator.integers(256, size=(max(1, cells * height // width), cells, 3), dtype=np.uint8)
        return Image.fromarray(texels).resize(size, resampling)

    image = Image.blend(noise(6, Image.Resampling.BICUBIC), noise(23, Image.Resampling.NEAREST), 0.25)
    for cells, share in ((70, 0.12), (300, 0.07), (width, 0.04)):
        image = Image.blend(image, noise(cells, Image.Resampling.BICUBIC), share)
    image.save(path, compress_level=1)
    return path


@dataclass
class Shader:
    name: str
    source: str
    # The type of the sampler for each channel that has an input.
    channels: dict[str, str]
    filter: str = "mipmap"

    def write_media(self, out: Path) -> None:
        if not (out / "texture.png").exists():
            Image.fromarray(waves(256)).save(out / "texture.png")

    def edited(self, edit: Callable[[str], str]) -> Shader:
        return replace(self, source=edit(self.source))

    def without_mipmaps(self) -> Shader | None:
        """None if it has none."""
        return replace(self, filter="linear") if "sampler2D" in self.channels.values() else None

    def lacks(self) -> str | None:
        """What Mesa could not be given."""
        return None

    def saved(self, path: Path, prelude: str = "") -> list[str]:
        """Save it beside its media, and return the arguments that either renderer needs for it."""
        path.write_text(prelude + self.source, encoding="utf-8")
        flat = [name for name, kind in self.channels.items() if kind == "sampler2D"]
        images = [f"--texture={name}={path.parent / 'texture.png'}" for name in flat]
        return [str(path), f"--time={SINGLE_TIME}", *images, *([f"--filter={self.filter}"] if images else [])]

    def mesa_arguments(self, path: Path) -> list[str]:
        """Save it with the declarations that Mesa needs, and return the arguments of gl_render.py."""
        others = "".join(f"uniform highp {kind} {name};" for name, kind in self.channels.items() if kind != "sampler2D")
        return self.saved(path, others + "\n")

    def for_screentone(self, picture: Path) -> list[str]:
        """The arguments that draw it."""
        return [*self.saved(picture.with_suffix(".glsl")), SIZE, "-o", str(picture)]

    def for_mesa(self, picture: Path) -> list[str]:
        """The same, as a whole command."""
        arguments = self.mesa_arguments(picture.with_suffix(".glsl"))
        return [sys.executable, str(HERE / "gl_render.py"), *arguments, SIZE, "-o", str(picture)]


@dataclass
class Project:
    """It has the methods of a Shader. Its picture is its last frame."""

    name: str
    export: Json

    def ports(self) -> list[Json]:
        return [port for tab in tabs_of(self.export) for port in tab["inputs"]]

    def write_media(self, out: Path) -> None:
        for port in self.ports():
            kind, path = kind_of(port), out / media_path(port)
            if kind not in {"texture", *SAMPLERS} or path.exists():
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            if kind == "volume":
                texels = np.stack([waves(32, 2 * np.pi * layer / 32) for layer in range(32)])[..., [0, 1, 2, 0]]
                path.write_bytes(struct.pack("<4s4I", b"BIN", 32, 32, 32, 4) + texels.tobytes())
                continue
            for phase, face in enumerate(cube_faces(path) if kind == "cubemap" else [path]):
                # Whatever the ending, so that no two JPEG decoders need agree.
                Image.fromarray(waves(256, phase)).save(face, "PNG")

    def edited(self, edit: Callable[[str], str]) -> Project:
        tabs = tabs_of(self.export)
        common = next((tab["code"] for tab in tabs if tab["type"] == "common"), "")
        whole = [tab | {"code": edit(f"{common}\n{tab['code']}")} for tab in tabs if tab["type"] != "common"]
        return replace(self, export={"renderpass": whole})

    def without_mipmaps(self) -> Project | None:
        flat = copy.deepcopy(self)
        samplers = [port["sampler"] for port in flat.ports() if port["sampler"].get("filter") == "mipmap"]
        for sampler in samplers:
            sampler["filter"] = "linear"
        return flat if samplers else None

    def lacks(self) -> str | None:
        kinds = ("cube-map pass" if "previz/cubemap" in media_path(port) else kind_of(port) for port in self.ports())
        return next((kind for kind in kinds if kind in {"video", "webcam", "cube-map pass"}), None)

    def saved(self, picture: Path) -> list[str]:
        picture.with_suffix(".json").write_text(json.dumps(self.export), encoding="utf-8")
        return [str(picture.with_suffix(".json")), SIZE, f"--media={picture.parent}"]

    def for_screentone(self, picture: Path) -> list[str]:
        return [*self.saved(picture), f"--frames=0..{FRAMES}", "--fps=60", "--format=apng", "-o", str(picture)]

    def for_mesa(self, picture: Path) -> list[str]:
        return [sys.executable, str(HERE / "gl_project.py"), *self.saved(picture), f"--frames={FRAMES}", f"-o{picture}"]


Subject = Shader | Project


def read_single(path: Path) -> Shader | None:
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix != ".json":
        return Shader(path.stem, text, {f"iChannel{n}": "sampler2D" for n in range(4) if f"iChannel{n}" in text})
    passes = {tab.get("type"): tab for tab in tabs_of(json.loads(text))}
    if "image" not in passes or passes.keys() & {"buffer", "cubemap"}:
        return None
    inputs = passes["image"]["inputs"]
    channels = {f"iChannel{port['channel']}": SAMPLERS.get(kind_of(port), "sampler2D") for port in inputs}
    source = "\n".join(passes[part]["code"] for part in ("common", "image") if part in passes)
    return Shader(path.stem, source, channels)


def read_project(path: Path) -> Project | None:
    export = json.loads(path.read_text(encoding="utf-8-sig")) if path.suffix == ".json" else {}
    return Project(path.stem, export) if any(tab.get("type") == "buffer" for tab in tabs_of(export)) else None


def sample(folder: Path, read: Callable[[Path], T | None], count: int | None) -> list[T]:
    """The first of those that `read` takes, in an order that is shuffled the same each time."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix in {".glsl", ".frag", ".fs", ".json"})
    random.Random(0).shuffle(paths)
    return list(itertools.islice((found for found in map(read, paths) if found is not None), count))
