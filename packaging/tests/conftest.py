"""These tests use the packages in the folder SCREENTONE_DIST, as someone would who has nothing else."""

import os
import subprocess
import tarfile
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def dist():
    return Path(os.environ["SCREENTONE_DIST"])


@pytest.fixture(scope="session")
def archive(dist, tmp_path_factory):
    """The archive's one folder."""
    [file] = dist.glob("screentone-*.tar.gz")
    place = tmp_path_factory.mktemp("archive")
    with tarfile.open(file) as packed:
        packed.extractall(place, filter="data")
    [folder] = place.iterdir()
    return folder


@pytest.fixture
def draw(archive):
    """Gives the raw pixels that the command draws."""
    command = [archive / "bin/screentone", "render", "--format=rgba", "-o", "-"]
    return lambda *arguments: subprocess.check_output([*command, *arguments])


@pytest.fixture
def clip():
    """It is RGB and lossless, so that every program decodes the same pixels."""
    source = ["-f", "lavfi", "-i", "testsrc2=96x64:25:d=0.4"]
    subprocess.run(["ffmpeg", "-v", "error", *source, "-c:v", "png", "-pix_fmt", "rgb24", "clip.mov"], check=True)
    return "clip.mov"
