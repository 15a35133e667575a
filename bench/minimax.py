"""Derive the polynomials behind the CPU back end's elementary functions, by the Remez exchange.

    python bench/minimax.py           print each fit, with its interval, weight and greatest error
    python bench/minimax.py --check   also fail if a table in the source is not what its fit gives

Pictures are pinned to the tables in the source, so the check compares with them and never rewrites them.

- The cosine is reproduced to the bit.
- So are the sine's first three coefficients. Its last is 0.05% below the fit's, which puts the peak 8e-8 below 1,
  and leaves room for rounding without a clamp.
- exp2, log2, atan and the gamma curve are reproduced to within 7 units in each coefficient's last place.
- asin, sinh and tanh are not reproduced digit for digit. Their high coefficients differ from the fit's by up to
  0.14%, in ways that nearly cancel, so each polynomial is within 1e-8 of the fitted one.

Each fit's `tolerance` bounds the distance between the two polynomials. Errors are those of f32 coefficients in exact
arithmetic: evaluating in f32 adds its own rounding.
"""

from __future__ import annotations

import argparse
import math
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

CRATES = Path(__file__).resolve().parent.parent / "crates"
MATH = "screentone-cpu/src/lower/math.rs"
OUTPUT = "screentone-cpu/src/lower/output.rs"
GLSL = "screentone-emit/src/glsl/operation.rs"
WGSL = "screentone-emit/src/wgsl/operation.rs"

# The error's peaks are sought among this many evenly spaced points.
GRID_POINTS = 50_000
MAX_EXCHANGES = 30

# Range reduction rounds, so it can leave an angle slightly past pi / 2.
REDUCED_ANGLE = math.pi / 2 + 0.002


@dataclass(frozen=True)
class Form:
    """The shape of a polynomial: a leading term fixed at 1, if there is one, and the powers that are fitted.

    Fixing the leading term makes the result exact at 0.
    """

    fixed_power: int | None
    powers: range

    def fixed_term(self, x: Floats) -> Floats:
        if self.fixed_power is None:
            return np.zeros_like(x)
        return x**self.fixed_power

    def basis(self, x: Floats) -> Floats:
        return np.stack([x**power for power in self.powers], axis=1)

    def __str__(self) -> str:
        terms = [f"c{index} x^{power}" for index, power in enumerate(self.powers)]
        if self.fixed_power is not None:
            terms.insert(0, f"x^{self.fixed_power}")
        return " + ".join(terms).replace(" x^0", "").replace("x^0", "1")


@dataclass(frozen=True)
class Fit:
    """One approximation problem, and where the source keeps its answer."""

    name: str
    function: Callable[[Floats], Floats]
    interval: tuple[float, float]
    form: Form
    weight: Literal["absolute", "relative"]
    # Each place is a file, and a pattern whose one group holds the fitted coefficients.
    places: Sequence[tuple[str, str]]
    # How far the source's polynomial may lie from the fitted one, under the weight. Zero asks for the same bits.
    tolerance: float = 0.0

    def grid(self) -> Floats:
        """Return the points at which errors are measured. They leave out 0, where a relative error is 0 / 0."""
        x = np.linspace(*self.interval, GRID_POINTS, dtype=np.float64)
        nonzero: Floats = x[x != 0]
        return nonzero

    def scale(self, x: Floats) -> Floats:
        """Return what an error at each point is divided by."""
        if self.weight == "relative":
            return np.abs(self.function(x))
        return np.ones_like(x)

    def error(self, coefficients: Floats, x: Floats) -> Floats:
        value = self.form.fixed_term(x) + self.form.basis(x) @ coefficients
        return (value - self.function(x)) / self.scale(x)


def odd(count: int) -> Form:
    """Return the form x + c0 x^3 + c1 x^5 + ..., with `count` coefficients."""
    return Form(1, range(3, 3 + 2 * count, 2))


def constant(name: str) -> list[tuple[str, str]]:
    """Return the place of a table in math.rs. A leading 1.0 is the fixed term, so the pattern skips it."""
    return [(MATH, rf"const {name}: [^=]*=\s*\[\s*(?:1\.0,)?([^\]]*)\]")]


EMITTED_SINE = r"a \+ a \* s \* \((.*)\), -1\., 1\.\)"

FITS = [
    Fit(
        "sin",
        np.sin,
        (0, REDUCED_ANGLE),
        odd(4),
        "relative",
        [*constant("SIN"), (GLSL, EMITTED_SINE), (WGSL, EMITTED_SINE)],
        tolerance=9e-8,
    ),
    Fit("cos", np.cos, (0, REDUCED_ANGLE), Form(0, range(2, 10, 2)), "absolute", constant("COS")),
    Fit("exp2", np.exp2, (-0.5, 0.5), Form(0, range(1, 6)), "relative", constant("EXP2"), tolerance=5e-8),
    Fit(
        "log2(1 + x)",
        lambda x: np.log1p(x) / math.log(2),
        (math.sqrt(0.5) - 1, math.sqrt(2) - 1),
        Form(None, range(1, 9)),
        "absolute",
        constant("LOG2"),
        tolerance=2e-10,
    ),
    Fit("atan", np.arctan, (0, 1), odd(7), "relative", constant("ATAN"), tolerance=2e-8),
    Fit("asin", np.arcsin, (0, 0.5), odd(5), "relative", constant("ASIN"), tolerance=3e-10),
    Fit("sinh", np.sinh, (0, 1), odd(3), "relative", constant("SINH"), tolerance=8e-9),
    Fit("tanh", np.tanh, (0, 0.5), odd(4), "relative", constant("TANH"), tolerance=4e-9),
    Fit(
        "x^(1 / 2.2)",
        lambda x: x ** (1 / 2.2),
        (1, 2),
        Form(None, range(4)),
        "relative",
        [(OUTPUT, r"polynomial\(&\[([^\]]*)\]")],
        tolerance=5e-8,
    ),
]


def remez(fit: Fit) -> Floats:
    """Return the coefficients whose greatest weighted error is least.

    The best n coefficients leave an error that peaks at n + 1 points, equally high and alternating in sign. Each
    exchange solves for such an error at the current points, and then moves the points to the new error's peaks.
    """
    x = fit.grid()
    count = len(fit.form.powers) + 1
    # Where every fitted term is 0, so is the error, whatever the coefficients. If that point is inside the interval,
    # the error crosses 0 there without alternating, so signs on its left count as their opposites.
    orientation = np.sign(x ** fit.form.powers[0])
    # Chebyshev nodes are a good first guess. They are skewed so that none falls on 0 in a symmetric interval.
    angles = math.pi * (np.arange(count) + 0.6) / count
    points = ((1 - np.cos(angles)) / 2 * (len(x) - 1)).astype(np.intp)

    for _ in range(MAX_EXCHANGES):
        reference = x[points]
        signs = (-1.0) ** np.arange(count) * orientation[points]
        system = np.column_stack([fit.form.basis(reference), signs * fit.scale(reference)])
        solution = np.linalg.solve(system, fit.function(reference) - fit.form.fixed_term(reference))
        coefficients = solution[:-1].astype(np.float64)
        level = abs(solution[-1])

        error = fit.error(coefficients, x) * orientation
        if np.abs(error).max() <= level * (1 + 1e-6):
            return coefficients
        points = alternating_peaks(error, count, level)
    raise ArithmeticError(f"the exchange for {fit.name} did not converge")


def alternating_peaks(error: Floats, count: int, level: float) -> NDArray[np.intp]:
    """Return the indices of `count` peaks of the error that alternate in sign and include the highest."""
    # Ignoring what is far below the level keeps rounding noise near a zero from counting as a peak.
    high = np.flatnonzero(np.abs(error) > level / 2)
    sign_changes = np.flatnonzero(np.diff(np.sign(error[high]))) + 1
    peaks = [run[np.abs(error[run]).argmax()] for run in np.split(high, sign_changes)]
    while len(peaks) > count:
        lower_end = 0 if abs(error[peaks[0]]) < abs(error[peaks[-1]]) else -1
        peaks.pop(lower_end)
    return np.array(peaks, dtype=np.intp)


def to_f32(coefficients: Floats) -> Floats:
    return coefficients.astype(np.float32).astype(np.float64)


def bits(coefficients: Floats) -> NDArray[np.int32]:
    return coefficients.astype(np.float32).view(np.int32)


def read_table(file: str, pattern: str) -> Floats:
    """Return the coefficients that the pattern finds in a source file."""
    tables = re.findall(pattern, (CRATES / file).read_text(encoding="utf-8"))
    if len(tables) != 1:
        sys.exit(f"{file} has {len(tables)} matches for {pattern}, and should have one")
    numbers = re.findall(r"-?\d*\.[\d_]+(?:e-?\d+)?", tables[0])
    return to_f32(np.array([float(number) for number in numbers]))


def report(fit: Fit) -> bool:
    """Print a fit beside the source's tables, and return whether they agree."""
    x = fit.grid()
    fitted = to_f32(remez(fit))
    fitted_error = fit.error(fitted, x)
    low, high = fit.interval
    print(f"{fit.name} on [{low:.7g}, {high:.7g}], as {fit.form}")
    print(f"  [{', '.join(str(value) for value in fitted.astype(np.float32))}]")
    print(f"  greatest {fit.weight} error: {np.abs(fitted_error).max():.2e}")

    agrees = True
    tables = [read_table(file, pattern) for file, pattern in fit.places]
    for (file, _), table in zip(fit.places, tables, strict=True):
        if len(table) != len(fitted) or not np.array_equal(table, tables[0]):
            print(f"  {file}: WRONG, it has other terms than the fit or the first table")
            agrees = False
        elif np.array_equal(table, fitted):
            print(f"  {file}: the same bits")
        else:
            table_error = fit.error(table, x)
            distance = np.abs(table_error - fitted_error).max()
            close = bool(distance <= fit.tolerance)
            verdict = "within" if close else "WRONG, at"
            print(f"  {file}: {verdict} {distance:.2e} of the fit, with an error of {np.abs(table_error).max():.2e}")
            print(f"    units in the last place from the fit: {(bits(table) - bits(fitted)).tolist()}")
            agrees = agrees and close
    return agrees


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true", help="fail if a table in the source differs from its fit")
    arguments = parser.parse_args()
    wrong = [fit.name for fit in FITS if not report(fit)]
    if arguments.check and wrong:
        sys.exit(f"The source's tables differ from their fits: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
