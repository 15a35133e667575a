import doctest
import io
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from numpy.testing import assert_array_equal
from PIL import Image

import screentone

TINT = """// @slider gain 0 .1 .05
uniform float gain;
uniform vec3 tint;
uniform bool dark;
void mainImage(out vec4 colour, vec2 at) { colour = dark ? vec4(0) : vec4(tint + gain, 1); }"""


def test_the_package_docstring_is_true():
    assert doctest.testmod(screentone) == (0, 3)


def test_the_stubs_match_the_extension_module():
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "screentone._native"], check=True)


def test_the_manuals_code_runs(clip, photo):
    Image.fromarray(photo[..., :3]).save("photo.jpg")
    manual = (Path(__file__).parents[3] / "docs/python.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert blocks
    subprocess.run([sys.executable, "-W", "error", "-c", "".join(blocks)], check=True)


def test_values_take_numbers_arrays_text_and_keys():
    shader = screentone.Shader(TINT)

    def colour(time=0, **values):
        values = {"gain": 0, "tint": (0, 0, 0), "dark": False} | values
        return shader.render((1, 1), time, values, dtype="float32")[0, 0, :3].tolist()

    assert colour(gain=np.float32(0.1)) == [np.float32(0.1)] * 3
    assert colour(tint=np.array([1, 2, 3])) == colour(tint=[1, 2, 3.0]) == [1, 2, 3]
    assert colour(tint="#ff0000") == [1, 0, 0]
    assert colour(tint=(1, 1, 1), dark=np.True_) == [0, 0, 0]
    assert colour(1, tint={"keys": [{"time": 0, "value": (0, 0, 0)}, {"time": 2, "value": (2, 4, 6)}]}) == [1, 2, 3]
    assert shader.controls["gain"].range == (0, 0.1)


def test_text_is_a_value(command):
    card = screentone.Shader.open("card")
    title = 'He said "*/" \\ 2024..7'
    expected = command("render", "card", "--size", "240x126", "--set", f"title={title}", "--format", "rgba", "-o", "-")
    assert "title" in card.texts
    assert card.render((240, 126)).tobytes() != expected
    assert card.render((240, 126), values={"title": title}).tobytes() == expected


def test_a_bad_source_raises_with_its_place():
    with pytest.raises(screentone.Error) as raised:
        screentone.Shader("void mainImage(out vec4 colour, vec2 at) {\n  colour = missing;\n}", name="mine.glsl")
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        [diagnostic] = error.diagnostics
        assert (diagnostic.file, diagnostic.line, diagnostic.column) == ("mine.glsl", 2, 12)
        assert error.code == diagnostic.code
        assert "  colour = missing;\n               ^" in str(error)


def test_a_source_that_exhausts_the_compiler_only_raises():
    macros = "".join(f"#define M{level} M{level - 1} M{level - 1}\n" for level in range(1, 40))
    with pytest.raises(screentone.Error) as raised:
        screentone.Shader(f"#define M0 x++;\n{macros}void mainImage(out vec4 c, vec2 p) {{ float x; M39 }}")
    assert raised.value.code == "BUDGET"
    assert screentone.Shader(TINT).host


def test_an_endless_loop_raises_and_the_shader_still_draws():
    shader = screentone.Shader("void mainImage(out vec4 c, vec2 p) { c = vec4(0); while (iTime > 0.) c += sin(c); }")
    with pytest.raises(screentone.Error) as raised:
        shader.render((8, 8), time=1)
    assert raised.value.code == "BUDGET"
    assert shader.render((1, 1)).tolist() == [[[0, 0, 0, 255]]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"size": (0, 4)}, "`size` must be from 1"),
        ({"size": (-4, 4)}, "`size` must be from 1"),
        ({"size": (4.5, 4)}, "whole numbers"),
        ({"size": 4}, "width, height"),
        ({"size": (70000, 4)}, "65536"),
        ({"time": float("nan")}, "finite"),
        ({"dtype": "int32"}, "uint8, uint16 or float32"),
        ({"values": {"desnity": 3}}, "did you mean `density`"),
        ({"values": {"density": 1e9}}, "must be within"),
        ({"values": {"density": float("inf")}}, "finite"),
        ({"values": {"density": None}}, "must be a number"),
        ({"inputs": [np.zeros((2, 2))]}, "no free input"),
        ({"backend": "fast"}, "no back end"),
        ({"timeout": -1}, "timeout"),
    ],
)
def test_a_bad_argument_is_named(arguments, cause):
    with pytest.raises(screentone.Error, match=cause):
        screentone.Shader.open("halftone_dots").render(**arguments)


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="no option 'sampels'"):
        screentone.Shader.open("woven").render(sampels=2)


def test_a_missing_picture_is_warned_of_at_the_callers_line(copy):
    with pytest.warns(screentone.ShaderWarning, match="iChannel0") as warnings:
        copy.render((1, 1))
    assert warnings[0].filename == __file__


def test_a_pickle_carries_its_files(photo):
    Path("project/lib").mkdir(parents=True)
    Image.fromarray(photo).save("project/photo.png")
    Path("project/lib/a.glsl").write_text('#include "b.glsl"\n')
    Path("project/lib/b.glsl").write_text("const float GAIN = SCALE;\n")
    Path("project/main.glsl").write_text(
        '#iChannel0 "photo.png"\n#include "lib/a.glsl"\n'
        "void mainImage(out vec4 colour, vec2 at) { colour = GAIN * texture(iChannel0, at / 50.); }"
    )
    shader = screentone.Shader.open("project/main.glsl", defines={"SCALE": 0.5})
    Path("project/lib/b.glsl").write_text("edited since")
    pickled = pickle.dumps(shader)
    shutil.rmtree("project")
    again = pickle.loads(pickle.dumps(pickle.loads(pickled)))
    assert_array_equal(again.render((40, 30)), shader.render((40, 30)))


def test_a_pickled_preset_stays_one():
    shader = screentone.Shader.open("crt")
    pickled = pickle.dumps(shader)
    Path("crt").write_text("no shader")
    assert_array_equal(pickle.loads(pickled).render((40, 30)), shader.render((40, 30)))


def test_a_notebook_shows_a_picture_and_a_page():
    shader = screentone.Shader.open("raymarch")
    shown, _ = DisplayFormatter().format(shader)
    assert_array_equal(Image.open(io.BytesIO(shown["image/png"])).convert("RGBA"), shader.render(scale=0.4))
    shown, _ = DisplayFormatter().format(shader.page())
    assert "&lt;screentone-view" in shown["text/html"]


def test_a_normal_map_is_the_commands(command):
    shader = screentone.Shader.open("bricks", map="normal", normal_strength=2, directx=True)
    options = "--map normal --normal-strength 2 --directx --size 32x32 --format rgba -o -"
    assert shader.render((32, 32)).tobytes() == command("render", "bricks", *options.split())
