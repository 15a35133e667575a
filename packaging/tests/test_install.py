import http.cookiejar
import os
import re
import shutil
import subprocess
import sys
import urllib.parse
import urllib.request
import zipfile
from pathlib import Path

import pytest

COPY = "void mainImage(out vec4 colour, vec2 at) { colour = texelFetch(iChannel0, ivec2(at), 0); }"


@pytest.fixture(scope="module")
def environment(dist, tmp_path_factory):
    """The folder of programs of a new environment that has only the wheel."""
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    pip = [sys.executable, "-m", "pip", "--python", shutil.which("python", path=programs), "--quiet"]
    subprocess.run([*pip, "install", "--only-binary=:all:", *dist.glob("screentone-*.whl")], check=True)
    return programs


@pytest.fixture
def bare(tmp_path):
    """Variables under which only ffmpeg is in reach."""
    folder = tmp_path / "path"
    folder.mkdir()
    for name in ("ffmpeg", "ffprobe"):
        program = Path(shutil.which(name))
        (folder / program.name).symlink_to(program)
    home = dict.fromkeys(["HOME", "USERPROFILE", "LOCALAPPDATA", "TEMP"], str(tmp_path))
    return {"PATH": str(folder), "SYSTEMROOT": os.environ.get("SYSTEMROOT", "")} | home


@pytest.mark.parametrize("package", ["archive", "environment"])
def test_the_command_draws_filters_and_serves(package, request, bare, clip):
    folder = request.getfixturevalue(package)
    command = (folder / "bin" if package == "archive" else folder) / "screentone"
    subprocess.run([command, "render", "woven"], env=bare, check=True)
    assert Path("woven.png").read_bytes().startswith(b"\x89PNG")

    Path("copy.glsl").write_text(COPY)
    copied = subprocess.check_output([command, "render", "copy.glsl", "-i", clip, "--format=rgba", "-o", "-"], env=bare)
    assert copied == subprocess.check_output(
        ["ffmpeg", "-v", "error", "-i", clip, "-f", "rawvideo", "-pix_fmt", "rgba", "-"]
    )
    subprocess.run([command, "render", "crt", "-i", clip, "-o", "out.mp4"], env=bare, check=True)
    assert Path("out.mp4").read_bytes()[4:8] == b"ftyp"

    serve = [command, "studio", "woven", "--port", "0", "--no-open"]
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
    )
    with subprocess.Popen(serve, env=bare, stdout=subprocess.PIPE, text=True) as studio:
        try:
            address = re.search(r"http://\S+", studio.stdout.readline())[0]
            page = browser.open(address)
            assert b"main.js" in page.read()
            assert b"webgl2" in browser.open(urllib.parse.urljoin(page.url, "main.js")).read()
        finally:
            studio.terminate()


def test_the_library_needs_only_numpy(environment, bare, clip):
    script = f"""
import importlib.metadata, screentone
assert sorted(package.name for package in importlib.metadata.distributions()) == ["numpy", "screentone"]
assert screentone.Shader.open("woven").render((9, 5)).shape == (5, 9, 4)
assert len(list(screentone.Shader({COPY!r}).frames(inputs=[{clip!r}]))) == 10
"""
    subprocess.run([environment / "python", "-c", script], env=bare, check=True)


def test_both_carry_their_licences(dist, archive):
    [wheel] = dist.glob("screentone-*-abi3-*.whl")
    wanted = {"LICENSE-MIT", "LICENSE-APACHE", "NOTICES.txt"}
    assert wanted <= {Path(name).name for name in zipfile.ZipFile(wheel).namelist()}
    assert wanted <= {path.name for path in archive.rglob("*")}
    assert "glslang" in (archive / "share/doc/screentone/NOTICES.txt").read_text(encoding="utf-8")
