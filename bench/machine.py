"""What this machine can run."""

from __future__ import annotations

import os
import subprocess

CORES = os.cpu_count() or 1


def available_backends(screentone: str) -> list[str]:
    """Return the back ends that this CPU has, and say which it lacks."""
    available = []
    for backend in ("avx512", "avx2", "neon", "portable"):
        command = [screentone, "bench", "halftone_dots", "--size", "1x1", "--backend", backend]
        if subprocess.run(command, capture_output=True, check=False).returncode == 0:
            available.append(backend)
        else:
            print(f"This CPU cannot run {backend}, so it is left out.")
    return available
