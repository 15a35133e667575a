"""Build and run VVISF, the library of ISF's makers, from a copy of mrRay/VVISF-GL.

It needs a C++ compiler, libglfw3-dev and libglew-dev to build, and an X display, such as xvfb-run's, to draw.
The renderers on PyPI and npm cannot judge passes: pyvvisf has no persistent, float or sized buffers, and
interactive-shader-format gives each pass the buffers of the frame before.
"""

from __future__ import annotations

import subprocess
from pathlib import Path

HERE = Path(__file__).parent
# Parts of its expression library that no size uses. They would take minutes to compile.
UNUSED = ("enhanced_features", "string_capabilities", "rtl_io_file", "rtl_vecops", "superscalar_unroll")


def build(source: Path, out: Path) -> Path:
    """Return the program, which is kept between runs."""
    program = out / "vvisf_render"
    if program.exists():
        return program
    gl, isf = (sorted((source / part / "src").resolve().glob("*.cpp")) for part in ("VVGL", "VVISF"))
    # As one unit, its large headers are read once.
    lines = [f"#include <{header}>" for header in ("algorithm", "cmath", "cstring", "functional", "memory")]
    lines += [f'#include "{path}"' for path in gl if "Qt" not in path.name]
    lines += [
        "namespace VVGL { GLBufferRef host_picture(const std::string &, const bool & = false,",
        "    const GLBufferPoolRef & = nullptr); }",
        "#define CreateTexFromImage host_picture",
    ]
    lines += [f'#include "{path}"' for path in (*isf, HERE.resolve() / "vvisf_render.cpp")]
    unit = out / "vvisf_unit.cpp"
    unit.write_text("\n".join(lines) + "\n", encoding="utf-8")
    flags = ["-std=c++17", "-w", "-fpermissive", "-DVVGL_SDK_GLFW", *(f"-Dexprtk_disable_{part}" for part in UNUSED)]
    flags += [f"-I{source / part / 'include'}" for part in ("VVGL", "VVISF")]
    subprocess.run(["c++", *flags, str(unit), "-o", str(program), "-lglfw", "-lGLEW", "-lGL"], check=True)
    return program
