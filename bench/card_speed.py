"""Time a card with a new title in each row of `render --each`, beside a PNG frame of `woven` of the same size."""

from __future__ import annotations

import argparse
import random
import resource
import string
import subprocess
import tempfile
from pathlib import Path

SIZE = "960x504"
TITLE_LENGTH = 35
# The most CPU time that a card may take, over that of a frame.
CEILING = 4.0
# It has a directive with no options, whose atlas is the largest that a title can have.
PLAIN = """\
// @sdf title "A title"
uniform sampler2D title;
uniform float titleAspect;
void mainImage(out vec4 colour, in vec2 at) {
  float field = texture(title, (at - iResolution.xy / 2.) / iResolution.x * vec2(1, titleAspect) + .5).a;
  colour = vec4(mix(iBackground, iAccent, smoothstep(.3, .7, field)), 1);
}
"""


def title(rng: random.Random) -> str:
    """Return capitalised words of random letters."""
    words = ("".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(TITLE_LENGTH))
    return " ".join(words).title()[: TITLE_LENGTH - 1] + "!"


def cpu_seconds(command: list[str], folder: Path) -> float:
    """Return the user and system time of a command and its children."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screentone", type=Path, required=True)
    parser.add_argument("--cards", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    if min(args.cards, args.rounds) < 1:
        parser.error("--cards and --rounds must be 1 or more")
    each = ["--each", "rows.csv", "-o", "out/{row}.png"]
    jobs = {
        "a frame of `woven`": ["woven", "--frames", f"0..{args.cards}", "-o", "out/%d.png"],
        "the `card` preset": ["card", *each],
        "a shader with a plain `@sdf`": ["plain.glsl", *each],
    }
    render = [str(args.screentone.resolve()), "render", "--size", SIZE]
    rng = random.Random(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "plain.glsl").write_text(PLAIN)
        (folder / "rows.csv").write_text("title\n" + "".join(f"{title(rng)}\n" for _ in range(args.cards)))
        # The jobs take turns, so that a busy spell does not fall on one alone.
        rounds = [[cpu_seconds(render + words, folder) for words in jobs.values()] for _ in range(args.rounds)]
    least = [min(seconds) for seconds in zip(*rounds, strict=True)]
    print(f"| {SIZE} PNG | CPU ms each | Ratio (ceiling {CEILING:g}) |")
    print("|---|--:|--:|")
    for job, seconds in zip(jobs, least, strict=True):
        ratio = seconds / least[0]
        print(f"| {job} | {1e3 * seconds / args.cards:.1f} | {ratio:.2f}{' MISSED' if ratio > CEILING else ''} |")


if __name__ == "__main__":
    main()
