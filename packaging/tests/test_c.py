import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it builds with cc and pkg-config")


def build(archive, source, *compiler):
    environment = os.environ | {"PKG_CONFIG_PATH": str(archive / "lib/pkgconfig")}
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "screentone"], env=environment, text=True)
    warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    subprocess.run([*compiler, *warnings, source, *shlex.split(flags), "-pthread", "-o", "program"], check=True)


def test_the_example_draws(archive):
    build(archive, archive / "share/doc/screentone/filter.c", "cc", "-std=c99")
    subprocess.run(["./program", "out.png"], check=True)
    grey = Image.open("out.png").convert("L")
    assert grey.size == (480, 480)
    assert grey.getpixel((0, 0)) <= 1 and grey.crop((200, 200, 280, 280)).getextrema()[1] > 200


def test_the_manuals_code_runs(archive):
    manual = (Path(__file__).parents[2] / "docs/c.md").read_text(encoding="utf-8")
    Path("main.c").write_text(re.search(r"```c\n(.*?)```", manual, re.DOTALL)[1])
    build(archive, "main.c", "cc")
    subprocess.run(["./program"], check=True)


def test_every_call_keeps_its_word(archive):
    build(archive, Path(__file__).with_name("api.c"), "cc", "-std=gnu11")
    subprocess.run(["./program"], check=True, timeout=300)


def test_the_header_is_cpp_too(archive):
    Path("main.cpp").write_text("#include <screentone.h>\nint main() { return !screentone_version()[0]; }\n")
    build(archive, "main.cpp", "c++")
    subprocess.run(["./program"], check=True)


def test_a_library_without_its_worker_says_so(archive):
    shutil.copytree(archive / "lib", "partial/lib", ignore=shutil.ignore_patterns("*worker"))
    shutil.copytree(archive / "include", "partial/include")
    build(Path("partial").absolute(), archive / "share/doc/screentone/filter.c", "cc")
    run = subprocess.run(["./program"], capture_output=True, text=True, check=False)
    assert run.returncode == 1 and "`screentone-worker` is not beside" in run.stderr
