"""Shares a film among the workers of a Dask cluster, and writes its frames as numbered files.

python dask_film.py raymarch 10 out [tcp://scheduler:8786]

With no address it starts a cluster on this machine. A worker needs only the package, since a shader carries its files.
"""

import io
import sys
from pathlib import Path

from distributed import Client, as_completed

import screentone

SIZE = (640, 360)
FPS = 30
FRAMES_A_TASK = 10


def draw(share: range, shader: screentone.Shader) -> dict[int, bytes]:
    """Runs on a worker. A frame has the same bytes whichever machine draws it."""
    files = {}
    for frame in share:
        png = io.BytesIO()
        shader.save(png, size=SIZE, time=frame / FPS, fps=FPS)
        files[frame] = png.getvalue()
    return files


def main(name: str, seconds: str, folder: str, address: str | None = None) -> None:
    shader = screentone.Shader.open(name)
    frames = range(len(shader.frames(duration=float(seconds), fps=FPS)))
    shares = [frames[start : start + FRAMES_A_TASK] for start in frames[::FRAMES_A_TASK]]
    Path(folder).mkdir(parents=True, exist_ok=True)
    with Client(address) if address else Client(n_workers=2, dashboard_address=None) as client:
        # Each worker then compiles the shader once, and not for each task.
        shared = client.scatter(shader, broadcast=True)
        for _, files in as_completed(client.map(draw, shares, shader=shared), with_results=True):
            for frame, png in files.items():
                Path(folder, f"{frame:04}.png").write_bytes(png)


if __name__ == "__main__":
    main(*sys.argv[1:])
