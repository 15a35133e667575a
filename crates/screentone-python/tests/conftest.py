"""These tests run against an installed wheel, whose command they also compare the library with."""

import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pytest

import screentone

COPY = "void mainImage(out vec4 colour, vec2 at) { colour = texelFetch(iChannel0, ivec2(at), 0); }"
SUM = """#iChannel1 "self"
void mainImage(out vec4 sum, vec2 at) {
  sum = texelFetch(iChannel0, ivec2(at), 0) + texelFetch(iChannel1, ivec2(at), 0);
}"""


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def copy():
    return screentone.Shader(COPY)


@pytest.fixture(scope="session")
def summing():
    return screentone.Shader(SUM)


@pytest.fixture
def photo():
    return np.random.default_rng(1).integers(0, 256, (37, 53, 4), dtype=np.uint8)


@pytest.fixture
def command():
    program = Path(sysconfig.get_path("scripts"), "screentone")
    return lambda *arguments: subprocess.run([program, *arguments], check=True, stdout=subprocess.PIPE).stdout


@pytest.fixture
def clip():
    sources = ["-f", "lavfi", "-i", "testsrc2=64x48:25:d=2", "-f", "lavfi", "-i", "sine=d=2"]
    subprocess.run(["ffmpeg", "-v", "error", *sources, "-pix_fmt", "yuv420p", "clip.mp4"], check=True)
    return "clip.mp4"
