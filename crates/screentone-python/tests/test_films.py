import io
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import screentone


def test_frames_are_the_commands(command):
    film = screentone.Shader.open("lava").frames((32, 20), duration=0.5, fps=10)
    expected = command("render", "lava", "--size=32x20", "--duration=0.5", "--fps=10", "--format=rgba", "-o", "-")
    assert (len(film), film.fps, film.size, film.time_of(-1)) == (5, 10, (32, 20), 0.4)
    assert next(film).tobytes() + b"".join(frame.tobytes() for frame in film) == expected


def test_a_clip_gives_its_frames_rate_and_length(command, clip):
    shader = screentone.Shader.open("vhs")
    frames = list(shader.frames(inputs=[clip]))
    assert len(frames) == 50
    assert np.array(frames).tobytes() == command("render", "vhs", "-i", clip, "--format=rgba", "-o", "-")
    assert_array_equal(list(shader.frames(inputs=[clip], frames=range(40, 99))), frames[40:])


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.png", {"depth": 16}), ("a.jpg", {"quality": 50}), ("a.gif", {"duration": 0.2}), ("a.png", {"duration": 0.2})],
)
def test_save_writes_what_the_command_does(command, name, options):
    command("render", "lava", "--size=32x20", "-o", f"own/{name}", *(f"--{key}={options[key]}" for key in options))
    shader = screentone.Shader.open("lava")
    shader.save(Path("new", name), (32, 20), **options)
    file = io.BytesIO()
    shader.save(file, (32, 20), format=name[-3:], **options)
    assert Path("new", name).read_bytes() == file.getvalue() == Path("own", name).read_bytes()


def test_a_size_may_be_on_paper(command):
    command("render", "tone_sheet", "--size=1inx10mm", "--dpi=200", "--grey", "-o", "own.pdf")
    shader = screentone.Shader.open("tone_sheet")
    shader.save("new.pdf", "1inx10mm", dpi=200, grey=True)
    assert Path("new.pdf").read_bytes() == Path("own.pdf").read_bytes()
    assert shader.render(size="1inx10mm", dpi=200).shape == (79, 200, 4)


def test_save_numbers_frames():
    screentone.Shader.open("lava").save("out/%03d.png", (8, 8), duration=1, frames=range(28, 40))
    assert sorted(path.name for path in Path("out").iterdir()) == ["028.png", "029.png"]


def test_a_saved_film_keeps_its_sound_and_spares_its_input(clip):
    shader = screentone.Shader.open("crt")
    shader.save("out.mp4", inputs=[clip])
    streams = ["ffprobe", "-v", "error", "-show_entries", "stream=codec_type", "-of", "csv=p=0", "out.mp4"]
    assert subprocess.check_output(streams).split() == [b"video", b"audio"]
    before = Path(clip).read_bytes()
    with pytest.raises(screentone.Error, match="is an input"):
        shader.save(clip, inputs=[clip])
    assert Path(clip).read_bytes() == before


def test_a_film_needs_a_length():
    with pytest.raises(screentone.Error, match="needs a length"):
        screentone.Shader.open("lava").frames()


def test_a_stream_builds_on_its_last_frame(summing):
    stream = summing.stream()
    steps = [(0, 1), (0.04, 10), (0.08, 100), (0.04, 7), (0.08, 7), (60, 3)]
    sums = [stream.render(time=time, inputs=[np.full((2, 2), level, np.uint8)])[0, 0, 0] for time, level in steps]
    assert sums == [1, 11, 111, 7, 14, 3]


def test_render_forgets_what_was_drawn_before(summing):
    sums = [summing.render(time=time, inputs=[np.ones((2, 2), np.uint8)], step_rate=1)[0, 0, 0] for time in (4, 2, 9)]
    assert sums == [5, 3, 10]
