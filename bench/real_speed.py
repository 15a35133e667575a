"""Time sets of real shaders beside Mesa's llvmpipe, on one thread, and print the ratios.

The sets `image` and `no-image` are a folder's GLSL files and Shadertoy exports of one pass, by whether they read an
image. `passes` is its exports that have buffers, `isf` its ISF filters, and `transitions` its gl-transitions. Tune on
one sample, and report on another that --skip chooses.

Each renderer first has a trial, in which it compiles the shader and draws two frames. The slowest trial sets how many
frames all of them then draw in each round. They take turns, and the least time of each counts. llvmpipe's time is that
of the faster Mesa, in CPU time and without read-back.
"""

from __future__ import annotations

import argparse
import itertools
import statistics
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from gl_render import size
from machine import available_backends
from real_sets import SETS, Case, Sampling
from real_timers import Llvmpipe, Ours, OverCapError, Timing, UntimedError, llvmpipe
from verdicts import MEAN_LEVELS, describe, differing, load, mean_gap

ROUNDS = 2
# A round has as many frames as the slowest renderer draws in this time, within these bounds.
ROUND_MS = 200
LEAST_FRAMES, MOST_FRAMES = 2, 60
# The least geometric mean that is wanted of each back end, and the greatest share of shaders that may be slower.
FLOORS = {"avx512": 4.3, "avx2": 3.3}
SLOWER = 0.01
# Two pictures differ widely if more than this share of their pixels differ, and their mean colours differ too.
WIDELY = 0.25


@dataclass
class Result:
    name: str
    # By back end, llvmpipe's timing and then ours. It is empty if the shader is left out.
    pairs: dict[str, tuple[Timing, Timing]] = field(default_factory=dict)
    frames: int = 0
    # The back ends that are slower than llvmpipe. One that is over the cap when llvmpipe is not is among them.
    slower: list[str] = field(default_factory=list)
    # How the pictures differ, if that shows that llvmpipe drops a loop or cuts it short.
    lost_loop: str | None = None
    # Why it is left out, if it is.
    problems: list[str] = field(default_factory=list)


def lost_loop(case: Case, ours: Ours, theirs: Llvmpipe, count: int, out: Path) -> str | None:
    """Say how the pictures of a slower shader differ, if it has a loop and they differ widely.

    A renderer that runs less of a loop is quicker, and draws another picture. Rounding can change every pixel of a
    noisy picture too, but it leaves the mean colour alone. Both pictures are kept, so that the verdict can be checked.
    """
    if not case.has_loop():
        return None
    our_path, their_path = (out / f"{case.name}.{side}.png" for side in ("ours", "mesa"))
    try:
        theirs.round(count, their_path)
        ours.draw(count, our_path)
    except UntimedError:
        return None
    pictures = load(our_path), load(their_path)
    return describe(*pictures) if differing(*pictures) > WIDELY and mean_gap(*pictures) > MEAN_LEVELS else None


def take_turns(timers: Mapping[str, Ours | Llvmpipe], count: int) -> tuple[dict[str, Timing], dict[str, UntimedError]]:
    """Give each renderer one round, and return the timings and the failures."""
    timings, failures = {}, {}
    for name, timer in timers.items():
        try:
            timings[name] = timer.round(count)
        except UntimedError as failure:
            failures[name] = failure
    return timings, failures


def measure(case: Case, ours: dict[str, Ours], mesas: dict[str, Llvmpipe], out: Path) -> Result:
    timers: dict[str, Ours | Llvmpipe] = {**mesas, **ours}
    trials, failures = take_turns(timers, 1)
    slowest = max((trial.frame_ms for trial in trials.values()), default=ROUND_MS)
    count = max(LEAST_FRAMES, min(MOST_FRAMES, int(ROUND_MS / slowest)))

    def can_compare() -> bool:
        """One Mesa is enough, since only the faster counts."""
        return not failures.keys() & ours.keys() and bool(mesas.keys() - failures.keys())

    rounds: list[dict[str, Timing]] = []
    while can_compare() and len(rounds) < ROUNDS:
        timings, failed = take_turns({name: timer for name, timer in timers.items() if name not in failures}, count)
        rounds.append(timings)
        failures |= failed

    def least(names: list[str]) -> Timing:
        frame_ms = min(timings[name].frame_ms for timings in rounds for name in names)
        return Timing(frame_ms, min(trials[name].first_ms for name in names))

    result = Result(case.name, frames=count)
    finished = [name for name in mesas if name not in failures]
    if can_compare():
        result.pairs = {backend: (least(finished), least([backend])) for backend in ours}
        result.slower = [backend for backend, (theirs, our) in result.pairs.items() if our.frame_ms > theirs.frame_ms]
    else:
        result.problems = [f"{name} {failure}" for name, failure in failures.items()]
        result.slower = [backend for backend in ours if finished and isinstance(failures.get(backend), OverCapError)]
    if result.slower:
        fastest = min(finished, key=lambda name: trials[name].frame_ms)
        result.lost_loop = lost_loop(case, ours[result.slower[0]], mesas[fastest], count, out)
    return result


def summarise(title: str, backend: str, results: list[Result]) -> None:
    results = [result for result in results if not result.lost_loop]
    pairs = {result.name: result.pairs[backend] for result in results if result.pairs}
    print(f"\n{title} on {backend}: {len(pairs)} shaders")
    if len(pairs) < 2:
        print("That is too few to summarise.")
        return
    ratios = {name: theirs.frame_ms / ours.frame_ms for name, (theirs, ours) in pairs.items()}
    mean = statistics.geometric_mean(ratios.values())
    quartiles = ", ".join(f"{ratio:.2f}" for ratio in statistics.quantiles(ratios.values(), method="inclusive"))
    print(f"geometric mean {mean:.2f} ({FLOORS[backend]}){' MISSED' * (mean < FLOORS[backend])}; quartiles {quartiles}")
    slower = [result.name for result in results if backend in result.slower]
    judged = len(ratios.keys() | set(slower))
    miss = " MISSED" * (len(slower) > SLOWER * judged)
    print(f"slower than llvmpipe: {len(slower)} of {judged} (at most {SLOWER:.0%}){miss}", *slower, sep="; ")
    print("slowest:", ", ".join(f"{name} {ratios[name]:.2f}" for name in sorted(ratios, key=ratios.__getitem__)[:10]))
    theirs, ours = (
        statistics.quantiles([pair[side].first_ms for pair in pairs.values()], n=20, method="inclusive")
        for side in (0, 1)
    )
    for name, at in (("median", 9), ("95th percentile", 18)):
        miss = " MISSED" * (ours[at] >= theirs[at])
        print(f"first frame, {name}: {ours[at]:.0f} ms, and llvmpipe {theirs[at]:.0f} ms{miss}")


def time_set(title: str, cases: Iterable[Case], backends: list[str], args: argparse.Namespace) -> list[Result]:
    """Time each case, write its row to the set's table, and name it if it is left out."""
    folders = {"llvmpipe": None} | ({"the second llvmpipe": args.mesa} if args.mesa else {})
    results = []
    with (args.out / f"{title}.tsv").open("w", buffering=1) as table:
        columns = ("shader", "back end", "frames a round", "llvmpipe frame", "first", "our frame", "first")
        print(*columns, sep="\t", file=table)
        for case in cases:
            ours = {backend: Ours(args.screentone, backend, case, args.size, args.seconds) for backend in backends}
            with ExitStack() as stack:
                mesas = {
                    name: stack.enter_context(llvmpipe(case, libraries, args.size, args.seconds))
                    for name, libraries in folders.items()
                }
                result = measure(case, ours, mesas, args.out)
            results.append(result)
            if result.problems:
                print(f"{case.name} is left out: {'; '.join(result.problems)}", flush=True)
            if result.lost_loop:
                print(f"{case.name} is left out: llvmpipe seems to lose a loop, as {result.lost_loop}", flush=True)
            for backend, (theirs, our) in result.pairs.items():
                times = (theirs.frame_ms, theirs.first_ms, our.frame_ms, our.first_ms)
                print(case.name, backend, result.frames, *(f"{ms:.3f}" for ms in times), sep="\t", file=table)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--screentone", required=True, help="the binary to time")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the sources, and for each set's times")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=["image", "no-image"])
    parser.add_argument("--count", type=int, default=100, help="how many to take of each set")
    parser.add_argument("--skip", type=int, default=0, help="leave out this many first")
    parser.add_argument("--size", type=size, default=(640, 360), metavar="WxH")
    parser.add_argument("--mesa", type=Path, help="the library folder of a second Mesa")
    parser.add_argument("--backend", choices=FLOORS, help="time only this one")
    parser.add_argument("--seconds", type=float, default=5, help="the cap on any renderer's trial, and on its round")
    args = parser.parse_args()
    wanted = [args.backend] if args.backend else FLOORS
    backends = [backend for backend in available_backends(args.screentone) if backend in wanted]
    if not backends:
        parser.error(f"this CPU cannot run {' or '.join(wanted)}")
    args.out.mkdir(parents=True, exist_ok=True)
    sampling = Sampling(args.folder, args.out, args.size, args.skip)
    for title in args.sets:
        print()
        results = time_set(title, itertools.islice(SETS[title](sampling), args.count), backends, args)
        for backend in backends:
            summarise(title, backend, results)


if __name__ == "__main__":
    main()
