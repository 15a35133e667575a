#!/usr/bin/env python3
"""Writes the licences of the libraries that Screentone links, on any system, for `screentone notices` to print.

With --check it writes nothing, and fails if the file is out of date.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OUTPUT = ROOT / "crates/screentone-cli/NOTICES.txt"
SYSTEMS = ["unknown-linux-gnu", "apple-darwin", "pc-windows-msvc"]
TARGETS = [f"{cpu}-{system}" for cpu in ["x86_64", "aarch64"] for system in SYSTEMS] + ["x86_64-pc-windows-gnu"]
# A library under any other licence stops this script, so that someone reads its terms. Of a choice, the first is taken.
ACCEPTED = ["MIT", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "ISC", "Zlib", "CC0-1.0", "Unicode-3.0", "IJG"]
LEGAL_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
# A file named for one of these holds that licence alone, and is left out if another was chosen.
FILE_WORDS = {"MIT": "mit", "Apache-2.0": "apache", "Zlib": "zlib", "0BSD": "0bsd", "Unlicense": "unlicense"}
# Code of others that a crate holds, with the file that has its licence.
VENDORED = {"glslang-sys": ("glslang, by the Khronos Group and others", "native/glslang/LICENSE.txt")}
RULE = "=" * 80


@dataclass
class Crate:
    name: str
    licence: str
    authors: list[str]
    folder: Path


def cargo(*words: str) -> str:
    return subprocess.check_output(["cargo", *words, "--locked", "--all-features"], cwd=ROOT, encoding="utf-8")


def linked_crates() -> list[Crate]:
    """The crates of others that end up in what we ship. Build tools and macros do not."""
    members = ["--workspace", "--exclude=screentone-testkit"]
    targets = [f"--target={target}" for target in TARGETS]
    tree = cargo("tree", *members, *targets, "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    return [
        Crate(package["name"], package["license"] or "", package["authors"], Path(package["manifest_path"]).parent)
        for package in json.loads(cargo("metadata", "--format-version=1"))["packages"]
        if package["source"] and (package["name"], f"v{package['version']}") in linked
    ]


def chosen_licences(crate: Crate) -> list[str]:
    """The licences under which we take a crate: one from each choice in its SPDX expression."""
    chosen = []
    for term in crate.licence.split(" AND "):
        offered = re.split(" OR |/", term.strip("()"))
        accepted = [licence for licence in ACCEPTED if licence in offered]
        if not accepted:
            sys.exit(f"{crate.name} has the licence '{crate.licence}'. If we can ship it, add that to ACCEPTED.")
        chosen.append(accepted[0])
    return chosen


def read(path: Path) -> str:
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return "\n".join(line.rstrip() for line in lines).strip("\n")


def standard_text(licence: str) -> str:
    """The terms of one of our own two licences, without our name."""
    files = {"MIT": "LICENSE-MIT", "Apache-2.0": "LICENSE-APACHE"}
    return re.sub(r"Copyright \(c\) .*Screentone.*\n\n", "", read(ROOT / files[licence]))


def notices(crate: Crate) -> list[tuple[str, str]]:
    """Each text that must go with a crate, after the name under which it is listed."""
    chosen = chosen_licences(crate)
    declined = [word for licence, word in FILE_WORDS.items() if licence not in chosen]
    files = [path for path in sorted(crate.folder.iterdir()) if path.is_file() and LEGAL_FILE.match(path.name)]
    files = [path for path in files if not any(word in path.name.lower() for word in declined)]
    found = [(crate.name, read(path)) for path in files]
    if not found:
        # Some crates name their licence, and are published without its text.
        authors = ", ".join(author.split(" <")[0] for author in crate.authors)
        credit = f"{crate.name} (by {authors})" if authors else crate.name
        found = [(credit, standard_text(licence)) for licence in chosen]
    if crate.name in VENDORED:
        title, file = VENDORED[crate.name]
        found.append((title, read(crate.folder / file)))
    return found


def document() -> str:
    """Texts that differ only in their spacing stand once. There are no versions, so most upgrades change nothing."""
    entries = [entry for crate in linked_crates() for entry in notices(crate)]
    entries.append(("Rust's standard library (by the Rust Project Developers)", standard_text("MIT")))
    names: dict[str, set[str]] = defaultdict(set)
    texts: dict[str, str] = {}
    for name, text in sorted(entries):
        words = " ".join(text.split())
        names[words].add(name)
        texts.setdefault(words, text)
    sections = [
        f"{RULE}\n" + "\n".join(sorted(names[words])) + f"\n{RULE}\n\n{text}\n" for words, text in texts.items()
    ]
    opening = "Screentone holds code from these libraries. Some are used only on one system, or in one package.\n"
    return "\n".join([opening, *sections])


def main() -> None:
    if sys.argv[1:] == []:
        OUTPUT.write_text(document(), encoding="utf-8", newline="\n")
    elif sys.argv[1:] != ["--check"]:
        sys.exit(__doc__)
    elif OUTPUT.read_text(encoding="utf-8") != document():
        sys.exit(f"{OUTPUT.relative_to(ROOT)} is out of date. Run scripts/notices.py.")


if __name__ == "__main__":
    main()
