"""The 2D examples of glslViewer and glslCanvas. Screentone must draw each one that Mesa compiles."""

from __future__ import annotations

import html
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from collection import Run, read
from gl_host import compile_verdict
from verdicts import NoPictureError, Row

# An example that reads one of these is drawn on a model, or over a scene.
THREE_D = re.compile(r"\b(v_position|v_normal|u_scene\w*)\b")
# Some examples look for LYGIA in a submodule that glslViewer does not have.
SUBMODULE = "../../deps/"


def examples(run: Run) -> Iterator[Path]:
    for path in (run.folder / "examples").rglob("*.frag"):
        source = read(path)
        if THREE_D.search(source):
            continue
        if SUBMODULE in source:
            path = run.out / path.name
            path.write_text(source.replace(SUBMODULE, ""), encoding="utf-8")
        yield path
    if run.glslcanvas:
        shutil.copytree(run.glslcanvas / "data", run.out / "data", dirs_exist_ok=True)
        for page in run.glslcanvas.glob("*.html"):
            if attribute := re.search(r"""data-fragment=(["'])(.*?)\1""", read(page), re.DOTALL):
                path = run.out / f"canvas_{page.stem}.frag"
                path.write_text(html.unescape(attribute[2]), encoding="utf-8")
                yield path


def verdicts(run: Run) -> Iterator[Row]:
    folders = [run.include] if run.include else []
    for shader in run.chosen(examples(run)):
        source = read(shader)
        samplers = re.findall(r"(?m)^uniform\s+sampler2D\s+(u_tex\d)\s*;\s*$", source)
        options = [f"--texture={name}={run.test_picture(index)}" for index, name in enumerate(samplers)]
        failure = None
        try:
            run.render(shader, run.out / f"{shader.stem}.ours.png", [*options, *(f"-I{folder}" for folder in folders)])
        except NoPictureError as error:
            failure = error
        host = "" if shader.stem.startswith("canvas_") else "#define GLSLVIEWER 1\n"
        buffers = sorted(set(re.findall(r"\b(?:DOUBLE_)?BUFFER_\d+\b", source)))
        passes = [host, *(f"{host}#define {buffer}\n" for buffer in buffers)]
        yield shader.stem, *compile_verdict(run.out / f"{shader.stem}.mesa.txt", shader, folders, passes, failure)
