"""Writes the licences of the crates in the binary to a file, as those licences ask of whoever passes it on."""

import json
import subprocess
import sys
from pathlib import Path

NOTICES = ("LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE", "UNLICENSE")


def cargo(arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments.split(), "--locked"], encoding="utf-8")


def main(output: Path) -> None:
    tree = cargo("tree --package plyforge --edges normal,no-proc-macro --prefix none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates_by_text: dict[str, list[str]] = {}
    for crate in json.loads(cargo("metadata --format-version 1 --filter-platform host-tuple"))["packages"]:
        if crate["source"] is None or (crate["name"], f"v{crate['version']}") not in linked:
            continue
        folder = Path(crate["manifest_path"]).parent
        files = sorted(file for file in folder.iterdir() if file.name.upper().startswith(NOTICES) and file.is_file())
        texts = [file.read_text(encoding="utf-8", errors="replace").strip() for file in files]
        for text in texts or [f"The crate holds no licence file; see {crate['repository']}"]:
            crates_by_text.setdefault(text, []).append(f"{crate['name']} {crate['version']} ({crate['license']})")
    sections = ("\n".join(["=" * 80, *crates, "", text, ""]) for text, crates in crates_by_text.items())
    output.write_text("\n".join(sections), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
