import os
import re
import subprocess
import sys
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs the ffmpeg and melt of a Linux distribution")

CLOCK = """// @slider level 0 200 0
uniform float level;
void mainImage(out vec4 colour, vec2 at) { colour = vec4(100. * iTime, level, 255. * step(32., at.y), 255) / 255.; }"""
TRAIL = """#iChannel1 "self"
void mainImage(out vec4 colour, vec2 at) {
  colour = mix(texelFetch(iChannel0, ivec2(at), 0), texelFetch(iChannel1, ivec2(at), 0), .75);
}"""
FADE = "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress); }"
PROFILE = """description=small
width=96
height=64
frame_rate_num=25
frame_rate_den=1
progressive=1
sample_aspect_num=1
sample_aspect_den=1
display_aspect_num=3
display_aspect_den=2
colorspace=709
"""


@pytest.fixture(autouse=True)
def _with_plug_ins(archive, monkeypatch, _in_empty_folder):
    monkeypatch.setenv("FREI0R_PATH", str(archive / "lib/frei0r-1"))
    for name, source in {"clock.glsl": CLOCK, "trail.glsl": TRAIL, "fade.glsl": FADE, "profile": PROFILE}.items():
        Path(name).write_text(source)


def frames(raw):
    return np.frombuffer(raw, np.uint8).reshape(-1, 64, 96, 4)


def ffmpeg(*arguments):
    command = ["ffmpeg", "-v", "error", *arguments, "-f", "rawvideo", "-pix_fmt", "rgba", "-"]
    return frames(subprocess.check_output(command))


def melt(*arguments):
    consumer = ["avformat:melted.mov", "vcodec=png", "pix_fmt=rgba", "mlt_image_format=rgba", "an=1", "real_time=-1"]
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run(
        ["melt", "-silent", "-profile", "./profile", *arguments, "-consumer", *consumer], env=environment, check=True
    )
    return ffmpeg("-i", "melted.mov")


@pytest.mark.parametrize("shader", ["crt", "vhs", "trail.glsl", "clock.glsl"])
def test_ffmpeg_filters_as_the_command_does(draw, clip, shader):
    inputs = ["--size=96x64", "--fps=25", "--duration=0.4"] if shader == "clock.glsl" else ["-i", clip]
    assert_array_equal(ffmpeg("-i", clip, "-vf", f"frei0r=screentone:{shader}"), frames(draw(shader, *inputs)))


@pytest.mark.parametrize("program", ["ffmpeg", imageio_ffmpeg.get_ffmpeg_exe()], ids=["system", "static"])
@pytest.mark.parametrize("width", [120, 94])
def test_any_ffmpeg_keeps_time_and_rows_of_any_width(draw, program, width):
    if b"frei0r" not in subprocess.check_output([program, "-hide_banner", "-filters"]):
        pytest.skip(f"{program} has no frei0r")
    Path("wave.glsl").write_text(
        "void mainImage(out vec4 c, vec2 at) { c = texture(iChannel0, at / 64.) * .5 + round(iTime * 25.) / 25.; }"
    )
    start = [program, "-v", "error"]
    raw = ["-f", "rawvideo", "-pix_fmt", "rgba", "-"]
    subprocess.run([*start, "-f", "lavfi", "-i", f"testsrc={width}x64:25:d=0.2", "-c:v", "png", "in.mov"], check=True)
    filtered = subprocess.check_output([*start, "-i", "in.mov", "-vf", "frei0r=screentone:wave.glsl", *raw])
    assert filtered == draw("wave.glsl", "-i", "in.mov")
    source = f"frei0r_src={width}x64:25:screentone_source:lava"
    drawn = subprocess.check_output([*start, "-f", "lavfi", "-i", source, "-t", "0.2", *raw])
    assert drawn == draw("lava", f"--size={width}x64", "--fps=25", "--duration=0.2")


@pytest.mark.parametrize(
    ("rate", "name", "before"),
    [
        (24, "in.mov", ""),
        (25, "in.mov", ""),
        (30, "in.mov", ""),
        (30000 / 1001, "in.mov", ""),
        (50, "in.mkv", "fps=50,"),
    ],
)
def test_time_passes_at_a_width_where_ffmpeg_loses_it(rate, name, before):
    Path("ticks.glsl").write_text("void mainImage(out vec4 c, vec2 at) { c = vec4(mod(1000. * iTime, 256.) / 255.); }")
    start = ["ffmpeg", "-v", "error"]
    subprocess.run(
        [*start, "-f", "lavfi", "-i", f"testsrc=80x16:{rate}", "-frames", "99", "-c:v", "png", name], check=True
    )
    filtering = ["-vf", f"{before}frei0r=screentone:ticks.glsl", "-f", "rawvideo", "-pix_fmt", "rgba", "-"]
    shown = np.frombuffer(subprocess.check_output([*start, "-i", name, *filtering]), np.uint8)[:: 80 * 16 * 4]
    milliseconds_off = (shown - 1000 * np.arange(99) / rate + 128) % 256 - 128
    assert np.abs(milliseconds_off).max() <= 1


@pytest.mark.parametrize(
    "values", ["level=50", "level 50", "level=1;level = 50", "my values.json", "level $2|n|1|0.25"]
)
def test_ffmpeg_sets_values(clip, values):
    Path("my values.json").write_text('{"level": 50}')
    assert (ffmpeg("-i", clip, "-vf", f"frei0r=screentone:'clock.glsl|{values}'")[..., 1] == 50).all()


def test_a_clip_keeps_its_alpha_unless_the_shaders_is_asked_for():
    source = ["-f", "lavfi", "-i", "color=red@0.4:96x64:d=0.1,format=rgba"]
    assert (ffmpeg(*source, "-vf", "frei0r=screentone:crt")[..., 3] == 102).all()
    assert (ffmpeg(*source, "-vf", "frei0r=screentone:clock.glsl|level=0|y")[..., 3] == 255).all()


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [("bad.glsl", "bad.glsl:1:"), ("none.glsl", "none.glsl"), ("crt|curev=1", "did you mean `curve`")],
)
def test_a_fault_is_told_once_and_shown(clip, capfd, parameters, cause):
    Path("bad.glsl").write_text("void mainImage(out vec4 c, vec2 p) { c = x; }")
    shown = ffmpeg("-i", clip, "-vf", f"frei0r=screentone:{parameters}")
    assert capfd.readouterr().err.count(cause) == 1
    assert (shown == shown[0]).all() and len(np.unique(shown[0, ..., 0])) > 8


def test_melt_filters_with_seconds_and_keyframed_sliders(clip):
    drawn = melt(clip, "-filter", "frei0r.screentone", "shader=clock.glsl", "values=level $1", "slider1=0=0;8=0.4")
    assert drawn[:9, 0, 0, :3].tolist() == [[4 * frame, 10 * frame, 255] for frame in range(9)]
    assert (drawn[:, -1, 0, 2] == 0).all()


def test_melt_filters_as_the_command_does(draw, clip):
    assert_array_equal(
        melt(clip, "-filter", "frei0r.screentone", "0=trail.glsl"), frames(draw("trail.glsl", "-i", clip))
    )


def test_the_manuals_commands_run():
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc2=96x64:25:d=2", "clip.mp4"], check=True)
    manual = (Path(__file__).parents[2] / "docs/editors.md").read_text(encoding="utf-8")
    commands = re.findall(r"^(?:ffmpeg|melt) .*\.mp4$", manual, re.MULTILINE)
    assert len(commands) == 5
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    for command in commands:
        run = subprocess.run(command, shell=True, env=environment, capture_output=True, text=True, check=True)
        assert "screentone: error" not in run.stderr
        assert len(ffmpeg("-i", re.search(r"\w+\.mp4$", command)[0], "-s", "96x64")) >= 25


def test_melt_draws_a_source(draw):
    drawn = melt("frei0r.screentone_source", "shader=lava", "out=9")
    assert_array_equal(drawn, frames(draw("lava", "--size=96x64", "--fps=25", "--duration=0.4")))


@pytest.mark.parametrize(("progress", "reds"), [(["progress=0=0;5=1"], [250, 200, 150]), ([], [250, 240, 230])])
def test_melt_joins_two_tracks(progress, reds):
    tracks = ["color:#fa0000", "out=9", "-track", "color:#0000fa", "out=9"]
    drawn = melt(*tracks, "-transition", "frei0r.screentone_mixer", "in=0", "out=9", "shader=fade.glsl", *progress)
    assert drawn[:3, 9, 9].tolist() == [[red, 0, 250 - red, 255] for red in reds]
