"""Gather this repository's materials and shaders as the fuzzers' seeds.

    python3 fuzz/seeds.py FOLDER

It writes FOLDER/material, FOLDER/directives and FOLDER/hosts. `scripts/fuzz` runs it.
"""

import hashlib
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CASE_HEADING = re.compile(r"^--- .* ---\n", re.MULTILINE)
FENCE = re.compile(r"^```(?:shader|glsl|tone|text)\b.*?\n(.*?)^```", re.MULTILINE | re.DOTALL)
RUST_STRING = re.compile(r'r#"(.*?)"#|"((?:[^"\\]|\\.)*)"', re.DOTALL)
GLSL = re.compile(r"void main|// @|#i[CU]|uniform \w+ \w+")
# The fuzzers are slow to mutate a longer seed, and learn no more from it.
MAX_BYTES = 8192


def texts(path: Path) -> Iterator[str]:
    """Yield whatever in a file may be a source."""
    match path.suffix:
        case ".glsl" | ".fs" | ".tone" | ".json":
            cases = CASE_HEADING.split(path.read_text("utf-8"))
            yield from (case.replace("\n//// vertex\n", "\n\f") for case in cases)
        case ".jsonl":
            for line in path.read_bytes().splitlines():
                source = json.loads(line).get("source")
                if isinstance(source, str):
                    yield source
        case ".md":
            yield from FENCE.findall(path.read_text("utf-8"))
        case ".rs" if "tests" in path.relative_to(ROOT).parts:
            for raw, escaped in RUST_STRING.findall(path.read_text("utf-8")):
                yield raw or escaped.replace("\\n", "\n").replace('\\"', '"')


def targets(text: str) -> list[str]:
    """Name the targets that a text is a seed for."""
    if "@shader" in text:
        return ["material"]
    if '"renderpass"' in text:
        return ["hosts"]
    return ["directives", "hosts"] if GLSL.search(text) else []


def main() -> None:
    folder = Path(sys.argv[1])
    listing = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, check=True, capture_output=True, text=True)
    for name in listing.stdout.split("\0"):
        for text in texts(ROOT / name):
            data = text.encode(errors="replace")
            for target in targets(text) if len(data) <= MAX_BYTES else []:
                (folder / target).mkdir(parents=True, exist_ok=True)
                (folder / target / hashlib.sha256(data).hexdigest()[:16]).write_bytes(data)


if __name__ == "__main__":
    main()
