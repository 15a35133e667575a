import io
import os
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import screentone

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_moviepy_filters_and_joins(clip, copy):
    environment = os.environ | {"FFMPEG_BINARY": "ffmpeg"}
    subprocess.run(
        [sys.executable, EXAMPLES / "moviepy_shaders.py", clip, clip, "out.mp4"], env=environment, check=True
    )
    given = copy.frames(inputs=[clip])
    made = copy.frames(inputs=["out.mp4"])
    assert len(made) == 75

    def filtered(frame):
        return screentone.Shader.open("crt").render(values={"curve": 0.5}, inputs=[given[frame]])

    joined = screentone.Shader.open("cube").render(values={"progress": 0.4}, inputs=[filtered(35), given[10]])
    meant = {10: filtered(10), 35: joined, 60: given[35]}
    # The file is lossy, so each frame is only much nearer to what it should be than to the other two.
    for number in meant:
        distances = {other: np.abs(made[number].astype(int) - meant[other]).mean() for other in meant}
        assert 2 * distances.pop(number) < min(distances.values())


def test_the_service_makes_cards():
    command = [sys.executable, EXAMPLES / "card_service.py", "0"]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            card = Image.open(io.BytesIO(direct.open(f"{address}%20%22w%C3%B6rld%22").read()))
            with pytest.raises(urllib.error.HTTPError, match="400"):
                direct.open(address + "x" * 60000)
        finally:
            server.terminate()
    shader = screentone.Shader.open("card")
    values = dict.fromkeys(shader.texts, "") | {"title": 'Hello "wörld"'}
    assert_array_equal(card.convert("RGBA"), shader.render((1200, 630), values=values))


def test_dask_shares_a_film(command):
    Path("wave.glsl").write_text("float wave(vec2 at) { return sin(at.x / 9. + iTime + float(iFrame)); }")
    Path("main.glsl").write_text('#include "wave.glsl"\nvoid mainImage(out vec4 c, vec2 at) { c = vec4(wave(at)); }')
    subprocess.run([sys.executable, EXAMPLES / "dask_film.py", "main.glsl", "0.8", "shared"], check=True)
    command("render", "main.glsl", "--size=640x360", "--duration=0.8", "--fps=30", "-o", "own/%04d.png")
    shared, own = ({path.name: path.read_bytes() for path in Path(folder).iterdir()} for folder in ("shared", "own"))
    assert len(own) == 24 and shared == own
