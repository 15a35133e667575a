"""Compares what `screentone profile` says with measured time, on real Shadertoy shaders.

A function's time is measured by making the shader call it twice, on arguments that the compiler cannot tell are the
same. The time that this adds is set beside the function's total in the profile.

    python bench/profile_ranking.py FOLDER --screentone BINARY --out OUT --count 40
"""

from __future__ import annotations

import argparse
import itertools
import json
import re
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from real_sets import COMMENT, Sampling, singles

SIZE = (480, 270)
ROUNDS = 3
MOST_FUNCTIONS = 4
# A frame that is quicker than this is mostly overheads, and one that is slower would take the run too long.
FRAME_MS = (1.0, 150.0)
FLOATS = r"(?:float|vec[234])"


@dataclass
class Subject:
    binary: str
    path: Path
    options: list[str]

    def run(self, command: str, source: str, *more: str) -> Any:
        self.path.write_text(source, encoding="utf-8")
        size = "--size={}x{}".format(*SIZE)
        line = [self.binary, command, str(self.path), *self.options, size, "--json", "--timeout=20", *more]
        return json.loads(subprocess.run(line, capture_output=True, check=True).stdout)

    def frame_ms(self, source: str) -> float:
        return float(self.run("bench", source, "--threads=1", "--runs=3")["min_ms"])


def doubled(source: str, name: str) -> str | None:
    """The source with each call of a function made twice, if that has one definition, on plain floats and vectors."""
    heads = list(re.finditer(rf"\b({FLOATS})\s+{name}\s*\(([^)]*)\)\s*([{{;])", source))
    if len(heads) != 1 or heads[0][3] != "{":
        return None
    head = heads[0]
    parameters = [re.fullmatch(rf"\s*(?:const\s+)?(?:in\s+)?{FLOATS}\s+(\w+)\s*", part) for part in head[2].split(",")]
    names = [parameter[1] for parameter in parameters if parameter]
    if len(names) < len(parameters):
        return None
    depths = itertools.accumulate((letter == "{") - (letter == "}") for letter in source[head.end() - 1 :])
    end = head.end() + next(index for index, depth in enumerate(depths) if depth == 0)
    nudged = ", ".join(f"{parameter} + bench_zero" for parameter in names)
    twice = f"{head[0]} return {name}_once({', '.join(names)}) + bench_zero * {name}_once({nudged}); }}"
    once = f"{head[1]} {name}_once({head[2]}) {source[head.end() - 1 : end]}"
    return f"uniform float bench_zero = 0.;\n{source[: head.start()]}{once}\n{twice}{source[end:]}"


def measure(subject: Subject, source: str) -> tuple[float, float, list[tuple[float, float]]] | None:
    """The work of a pixel and the time of a frame, and for some functions the profile's total and the measured share."""
    if not FRAME_MS[0] <= subject.frame_ms(source) <= FRAME_MS[1]:
        return None
    profile = subject.run("profile", source)
    variants = [(function["total"], doubled(source, function["name"])) for function in profile["functions"]]
    usable = [(total, text) for total, text in variants if text][:MOST_FUNCTIONS]
    texts = [source, *(text for _, text in usable)]
    rounds = [[subject.frame_ms(text) for text in texts] for _ in range(ROUNDS)]
    plain, *others = (min(times) for times in zip(*rounds, strict=True))
    return profile["mean"], plain, [(total, ms / plain - 1) for (total, _), ms in zip(usable, others, strict=True)]


def rank_correlation(pairs: list[tuple[float, float]]) -> float:
    def ranks(numbers: tuple[float, ...]) -> list[int]:
        return [sorted(numbers).index(number) for number in numbers]

    counted, measured = zip(*pairs, strict=True)
    return statistics.correlation(ranks(counted), ranks(measured))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="the collection of Shadertoy exports")
    parser.add_argument("--screentone", required=True)
    parser.add_argument("--out", type=Path, required=True, help="where the sources are written")
    parser.add_argument("--count", type=int, default=40, help="how many shaders to measure")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)

    frames: list[tuple[float, float]] = []
    functions: list[tuple[float, float]] = []
    orders: list[bool] = []
    for case in singles(Sampling(arguments.folder, arguments.out, SIZE, 0), with_images=False):
        subject = Subject(arguments.screentone, arguments.out / "subject.glsl", [*case.ours[1:], "--time=1"])
        try:
            measured = measure(subject, COMMENT.sub(" ", Path(case.ours[0]).read_text(encoding="utf-8")))
        except subprocess.CalledProcessError as error:
            print(f"{case.name} is passed over: {error.stderr.decode().splitlines()[0]}")
            continue
        if measured is None:
            continue
        work, ms, shares = measured
        print(case.name, f"{work:.0f} additions, {ms:.1f} ms;", *(f"{a:.2f}/{b:.2f}" for a, b in shares), flush=True)
        frames.append((work, ms))
        functions.extend(shares)
        # Functions whose totals are this close have no order that a timing could tell.
        orders.extend(a[1] > b[1] for a, b in itertools.combinations(shares, 2) if a[0] - b[0] >= 0.1)
        if len(frames) == arguments.count:
            break
    print(f"{len(frames)} shaders: rank correlation of work and time {rank_correlation(frames):.2f}")
    print(f"{len(functions)} functions: rank correlation of shares {rank_correlation(functions):.2f}")
    print(f"median error of a share: {statistics.median(abs(a - b) for a, b in functions):.2f}")
    print(f"{sum(orders)} of {len(orders)} pairs of one shader's functions are in the measured order")


if __name__ == "__main__":
    main()
