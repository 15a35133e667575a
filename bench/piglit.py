"""Run piglit's tests of GLSL's built-in functions and operators, on each back end that this CPU has."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from machine import CORES, available_backends

PATTERN = "**/glsl-1.[123]0/execution/built-in-functions/fs-*.shader_test"
# Piglit's own, for a picture of 8 bits.
TOLERANCE = 0.01


@dataclass
class Test:
    """A shader, and for each rectangle that piglit draws, its uniforms and the colour that it must have."""

    source: str
    cases: list[dict[str, list[float]]] = field(default_factory=list)
    colours: list[list[float]] = field(default_factory=list)


def read(path: Path) -> Test:
    source, commands = path.read_text().split("[fragment shader]")[1].split("[test]")
    test, uniforms = Test(source), {}
    for line in commands.splitlines():
        match line.split():
            case ["uniform", _, name, *numbers]:
                uniforms[name] = [float(number) for number in numbers]
            case ["draw", *_]:
                test.cases.append(dict(uniforms))
            case ["probe", *_]:
                test.colours.append([float(number) for number in line.rsplit("(", 1)[1].rstrip(") ").split(",")])
    if not test.cases or len(test.cases) != len(test.colours):
        raise SystemExit(f"{path} does not probe each rectangle once.")
    return test


def one_pixel_a_case(test: Test) -> tuple[str, dict[str, list[float]]]:
    """Turn each uniform into an array that the pixel indexes, so that the back end's own code does the work."""
    declaration = re.compile(r"uniform (\w+) (\w+);")
    names = [name for _, name in declaration.findall(test.source)]
    source = declaration.sub(rf"uniform \1 \2_cases[{len(test.cases)}]; \1 \2;", test.source)
    choices = "".join(f"{name} = {name}_cases[int(gl_FragCoord.x)];" for name in names)
    values = {f"{name}_cases": [number for case in test.cases for number in case[name]] for name in names}
    return source.replace("void main()", "void test()") + f"void main() {{ {choices} test(); }}", values


def failure(screentone: str, backends: list[str], path: Path, test: Test) -> str | None:
    source, values = one_pixel_a_case(test)
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(values, file)
        file.flush()
        command = [screentone, "render", "-", "--values", file.name, "--size", f"{len(test.cases)}x1", "--alpha"]
        for backend in backends:
            options = ["--backend", backend, "--format", "rgba", "-o", "-"]
            run = subprocess.run([*command, *options], input=source.encode(), capture_output=True, check=False)
            if run.returncode != 0:
                return f"{path.name} on {backend}: {run.stderr.decode().splitlines()[0]}"
            for index, colour in enumerate(test.colours):
                pixel = run.stdout[4 * index : 4 * index + 4]
                if any(abs(byte / 255 - wanted) > TOLERANCE for byte, wanted in zip(pixel, colour, strict=True)):
                    return f"{path.name} on {backend}: {list(pixel)} for {test.cases[index]}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="an unpacked piglit")
    parser.add_argument("--screentone", required=True, help="the binary to test")
    args = parser.parse_args()
    tests = {path: read(path) for path in sorted(args.folder.glob(PATTERN))}
    if not tests:
        parser.error(f"{args.folder} holds nothing like {PATTERN}")
    backends = available_backends(args.screentone)
    with ThreadPoolExecutor(CORES) as pool:
        failures = list(
            filter(None, pool.map(lambda path: failure(args.screentone, backends, path, tests[path]), tests))
        )
    cases = sum(len(test.cases) for test in tests.values())
    print(
        *failures,
        f"{len(tests) - len(failures)} of {len(tests)} tests ({cases} cases) pass on {', '.join(backends)}.",
        sep="\n",
    )
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
