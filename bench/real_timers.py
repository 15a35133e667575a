"""How real_speed.py has each renderer time a round of one shader, within the same cap."""

from __future__ import annotations

import json
import os
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from gl_host import first_error
from gl_render import FRAME_RATE
from real_sets import Case
from subjects import HERE, Json

# As in a browser, variables start at zero. llvmpipe keeps its short cuts in sampling.
MESA = {"LP_NUM_THREADS": "0", "glsl_zero_init": "true"}
# Starting Python and OpenGL is no part of the cap, and has this many seconds.
START_SECONDS = 60


@dataclass
class Timing:
    # The least of a round's timed frames.
    frame_ms: float
    # From the source to the first frame. It means that only in a first round, of one timed frame.
    first_ms: float


class UntimedError(Exception):
    """A renderer gave no time for a round."""


class OverCapError(UntimedError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"takes over {seconds:g} s")


@dataclass
class Ours:
    screentone: str
    backend: str
    case: Case
    size: tuple[int, int]
    seconds: float

    def run(self, command: str, frame: int, *options: str) -> str:
        fixed = ["--size={}x{}".format(*self.size), "--threads=1", f"--backend={self.backend}"]
        arguments = [self.screentone, command, *self.case.ours, *fixed, f"--time={frame / FRAME_RATE}", *options]
        try:
            run = subprocess.run(arguments, capture_output=True, text=True, timeout=self.seconds, check=False)
        except subprocess.TimeoutExpired:
            raise OverCapError(self.seconds) from None
        if run.returncode != 0:
            raise UntimedError(f"fails with status {run.returncode} ({first_error(run.stderr).strip()})")
        return run.stdout

    def round(self, count: int) -> Timing:
        """The first frame's time is that of the whole process, less the frames that it draws afterwards."""
        start = time.perf_counter()
        report = json.loads(self.run("bench", self.case.frames(count)[0], f"--runs={count}", "--json"))
        process_ms = (time.perf_counter() - start) * 1e3
        return Timing(report["min_ms"], process_ms - count * report["median_ms"])

    def draw(self, count: int, picture: Path) -> None:
        """Save the last frame of a round."""
        self.run("render", self.case.frames(count)[-1], f"--output={picture}")


@dataclass
class Llvmpipe:
    process: subprocess.Popen[str]
    # Its standard error, where Mesa also prints notices.
    log: IO[str]
    case: Case
    seconds: float

    def reply(self, seconds: float) -> Json:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], seconds)[0]:
            self.process.kill()
            raise OverCapError(seconds)
        line = self.process.stdout.readline()
        if not line:
            status = self.process.wait()
            self.log.seek(0)
            raise UntimedError(f"ends with status {status} ({''.join(self.log.readlines()[-1:]).strip()})")
        reply = json.loads(line)
        if "error" in reply:
            raise UntimedError(f"refuses it ({reply['error'].strip()})")
        return dict(reply)

    def round(self, count: int, picture: Path | None = None) -> Timing:
        """Time a round, and save its last frame if there is a file for it."""
        request = {"frames": self.case.frames(count), "picture": picture and str(picture)}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return Timing(**self.reply(self.seconds))


@contextmanager
def llvmpipe(case: Case, libraries: Path | None, size: tuple[int, int], seconds: float) -> Iterator[Llvmpipe]:
    """Start a process for this shader alone, so that its compile starts as cold as ours."""
    env = os.environ | MESA | ({"LD_LIBRARY_PATH": str(libraries)} if libraries else {})
    command = [sys.executable, str(HERE / "gl_timer.py"), json.dumps(case.job | {"size": size})]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True, env=env
        ) as process,
    ):
        try:
            timer = Llvmpipe(process, log, case, seconds)
            timer.reply(START_SECONDS)
            yield timer
        finally:
            process.kill()
