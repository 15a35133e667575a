"""0xhckr/ghostty-shaders, against Ghostty's language and uniforms on Mesa."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import gl_host
from collection import HEIGHT, TIME, WIDTH, Edit, Run, edited, read
from gl_render import PROVIDED_UNIFORMS, Values, provided_values
from verdicts import Row

# A cursor that has just jumped, so that a trail shows.
CURSOR: Values = {
    "iCurrentCursor": [90, 50, 6, 12],
    "iPreviousCursor": [20, 25, 6, 12],
    "iCurrentCursorColor": [1, 0.75, 0.25, 1],
    "iPreviousCursorColor": [0.25, 0.5, 1, 1],
    "iTimeCursorChange": [0.625],
}
UNIFORMS = PROVIDED_UNIFORMS | {name: "vec4" if len(value) == 4 else "float" for name, value in CURSOR.items()}
VERSION = "#version 430 core\n"
VERTEX = VERSION + "in vec2 hostCorner; void main() { gl_Position = vec4(hostCorner, 0, 1); }"
PRELUDE = (
    "".join(f"uniform {kind} {name};\n" for name, kind in UNIFORMS.items())
    + """
#define texture2D texture
out vec4 hostColor;
void mainImage(out vec4, in vec2);
void main() { mainImage(hostColor, gl_FragCoord.xy); }
"""
)


def verdict(run: Run, shader: Path) -> tuple[str, str]:
    source = read(shader)
    terminal = run.test_picture(0)

    def ours(picture: Path, edit: Edit | None) -> None:
        cursor = [f"--set={name}={','.join(map(str, value))}" for name, value in CURSOR.items() if name in source]
        run.render(edited(shader, edit, picture), picture, ["--host=ghostty", "-i", str(terminal), *cursor])

    def theirs(picture: Path, edit: Edit | None) -> None:
        fragment = VERSION + PRELUDE + (edit(source) if edit else source)
        values = provided_values((WIDTH, HEIGHT), TIME) | CURSOR
        gl_host.draw(VERTEX, fragment, values, {"iChannel0": terminal}, picture)

    found, detail = run.judge(shader.stem, ours, theirs)
    return "Mesa refuses too" if found == "refused by both" else found, detail


def verdicts(run: Run) -> Iterator[Row]:
    for path in run.chosen(run.folder.iterdir()):
        if path.suffix == ".glsl":
            yield path.stem, *verdict(run, path)
        # One shader's name has no ending, which Screentone needs to tell the language.
        elif path.is_file() and not path.suffix and "mainImage" in read(path):
            copy = run.out / f"{path.name}.glsl"
            copy.write_text(read(path), encoding="utf-8")
            yield path.name, *verdict(run, copy)
