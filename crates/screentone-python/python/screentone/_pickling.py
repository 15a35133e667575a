"""A shader as plain data, with every file that it names, so that it compiles on another machine."""

import dataclasses
import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any

from . import _native
from ._errors import Error
from ._options import Loading, Located

VERSION = 1


def pack(shader: _native.Shader, loading: Loading) -> dict[str, Any]:
    # A source is taken as it was compiled, since its file may have been edited since.
    sources = dict(shader.sources)
    files: dict[str, bytes] = {}
    for _, _, path, real in shader.references:
        name = str(path)
        if name not in files:
            files[name] = sources[name].encode() if name in sources else _read(real)
    return {
        "version": VERSION,
        "preset": shader.preset,
        "name": shader.name,
        "source": shader.source,
        "loading": dataclasses.asdict(dataclasses.replace(loading, relocated=[])),
        "references": [(source, written, str(path)) for source, written, path, _ in shader.references],
        "files": files,
    }


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Error(f"cannot pickle a shader without `{path}`: {error.strerror}") from error


class Folder:
    """Copies of a shader's files, which last as long as this does."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="screentone-"))
        weakref.finalize(self, _remove, self.path, os.getpid())


def _remove(folder: Path, owner: int) -> None:
    # A forked copy must leave its parent's files alone.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def unpack(state: dict[str, Any]) -> tuple[_native.Shader, Loading, Folder | None]:
    if state["version"] != VERSION:
        raise Error(f"this pickle is of version {state['version']}; this release reads {VERSION}", "VERSION")
    loading = Loading(**state["loading"])
    if state["preset"]:
        return _native.Shader.of_preset(state["preset"], loading), loading, None

    folder = None
    copies: dict[str, Path] = {}
    for number, (name, contents) in enumerate(state["files"].items()):
        folder = folder or Folder()
        copies[name] = folder.path / f"{number}{Path(name).suffix}"
        copies[name].write_bytes(contents)
    relocated: list[Located] = [
        (source, written, Path(name), copies[name]) for source, written, name in state["references"]
    ]
    loading = dataclasses.replace(loading, relocated=relocated)
    return _native.Shader.compile(state["name"], state["source"], loading), loading, folder
