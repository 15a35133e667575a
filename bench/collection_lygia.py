"""LYGIA, each file included alone. Screentone must compile each one that Mesa compiles."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from collection import Run
from gl_host import compile_verdict
from verdicts import SECONDS, NoPictureError, Row

BATCH = 50
SHADER = """#ifdef GL_ES
precision highp float;
#endif
#include "{}"
void main() {{ gl_FragColor = vec4(1.0); }}
"""


def check(run: Run, shaders: list[Path]) -> list[NoPictureError | None]:
    """Each shader's failure. If one stops the whole call, each is checked alone."""
    command = [run.screentone, "check", "--json", f"-I{run.folder.resolve().parent}", *map(str, shaders)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS, check=False)
        reports = [json.loads(line) for line in done.stdout.splitlines()]
        stop = NoPictureError("crashed", done.stderr[:300])
    except subprocess.TimeoutExpired:
        reports, stop = [], NoPictureError("too slow", f"over {SECONDS} s")
    if len(reports) < len(shaders):
        return [check(run, [shader])[0] for shader in shaders] if len(shaders) > 1 else [stop]

    failures = []
    for report in reports:
        errors = [note for note in report["diagnostics"] if note["severity"] == "error"]
        detail = " ".join(f"{note['file']}:{note['line']}: {note['message']}" for note in errors[:2])
        failures.append(None if report["ok"] else NoPictureError("refused", detail))
    return failures


def verdicts(run: Run) -> Iterator[Row]:
    library = run.folder.resolve()
    names = {}
    for path in run.chosen(library.rglob("*.glsl")):
        shader = run.out / path.relative_to(library).with_suffix(".frag")
        shader.parent.mkdir(parents=True, exist_ok=True)
        shader.write_text(SHADER.format(path.relative_to(library.parent)), encoding="utf-8")
        names[shader] = str(path.relative_to(library))
    shaders = list(names)
    for start in range(0, len(shaders), BATCH):
        batch = shaders[start : start + BATCH]
        for shader, failure in zip(batch, check(run, batch), strict=True):
            record = shader.with_suffix(".mesa.txt")
            yield names[shader], *compile_verdict(record, shader, [library.parent], [""], failure)
