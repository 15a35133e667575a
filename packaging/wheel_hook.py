"""Puts the extension module, its worker and the command into the wheel.

maturin builds either a library or programs. This wheel needs both, and one Cargo build shares their dependencies.

By default the hook builds them for this machine. `scripts/build-wheel` builds them itself, for older systems too, and
names their folder in SCREENTONE_BUILT and their platform in SCREENTONE_PLATFORM.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGES = ["screentone-cli", "screentone-glsl", "screentone-python"]


class Hook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("Screentone cannot be installed as editable, since it is compiled")
        built = Path(os.environ.get("SCREENTONE_BUILT") or self.compile())
        platform = os.environ.get("SCREENTONE_PLATFORM") or sysconfig.get_platform().replace("-", "_").replace(".", "_")
        ending = ".exe" if sys.platform == "win32" else ""
        library, module = {
            "win32": ("screentone_python.dll", "_native.pyd"),
            "darwin": ("libscreentone_python.dylib", "_native.abi3.so"),
        }.get(sys.platform, ("libscreentone_python.so", "_native.abi3.so"))

        build_data["pure_python"] = False
        build_data["tag"] = f"cp311-abi3-{platform}"
        build_data["force_include"][str(built / library)] = f"screentone/{module}"
        build_data["force_include"][str(built / f"screentone-worker{ending}")] = f"screentone/screentone-worker{ending}"
        build_data["shared_scripts"][str(built / f"screentone{ending}")] = f"screentone{ending}"

        notices = built / "NOTICES.txt"
        notices.write_bytes(subprocess.check_output([built / f"screentone{ending}", "notices"]))
        build_data["extra_metadata"][str(notices)] = "NOTICES.txt"

    def compile(self) -> Path:
        if not shutil.which("cargo"):
            raise RuntimeError("building Screentone from its source needs Rust, a C++ compiler and Node.js")
        packages = [f"--package={package}" for package in PACKAGES]
        environment = {**os.environ, "PYO3_PYTHON": sys.executable}
        build = ["cargo", "build", "--locked", "--profile=shipped", *packages]
        subprocess.run(build, cwd=self.root, env=environment, check=True)
        metadata = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=self.root)
        return Path(json.loads(metadata)["target_directory"], "shipped")
