#!/usr/bin/env python3
"""Runs clang-format and clang-tidy on the project's C++, skipping files that passed before with the same content.

Needs a finished build, for its compile commands and generated headers.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "opdiff" / "lint"
FORMAT, TIDY = "clang-format-19", "clang-tidy-19"
PROJECT_INCLUDE = re.compile(r'^#include "(.+)"', re.M)


@cache
def direct_includes(file: Path) -> list[Path]:
    """The project's files that `file` includes. A generated header is stood for by its .proto file."""
    names = (name.replace(".pb.h", ".proto") for name in PROJECT_INCLUDE.findall(file.read_text()))
    return [ROOT / name for name in names if (ROOT / name).exists()]


def fingerprint(source: Path, settings: str) -> str:
    """Covers all that decides the result, but not where the checkout is."""
    seen, waiting = {source}, [source]
    while waiting:
        new = set(direct_includes(waiting.pop())) - seen
        seen |= new
        waiting += new
    digest = hashlib.sha256(settings.encode())
    for file in sorted(seen):
        digest.update(str(file.relative_to(ROOT)).encode() + file.read_bytes())
    return digest.hexdigest()


def write_database(build: Path) -> tuple[Path, list[dict[str, str]]]:
    """The build's compile commands without GCC's precompiled headers, which Clang cannot read."""
    commands: list[dict[str, str]] = json.loads((build / "compile_commands.json").read_text())
    for entry in commands:
        entry["command"] = re.sub(r' -include ("[^"]*|\S*)cmake_pch\.hxx"?', "", entry["command"])
    folder = build / "lint"
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(commands))
    return folder, commands


def tidy(source: Path, database: Path, settings: str) -> bool:
    mark = PASSED / fingerprint(source, settings)
    if mark.exists():
        return True
    # The compiler has had its say on warnings. Clang's differ, and some fire inside GCC's own library.
    command = [TIDY, "--quiet", "-p", str(database), "--extra-arg=-w", str(source)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        mark.touch()
    else:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", default=["app", "core", "render", "tests"], help="folders or files")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()

    found = (file for path in args.paths for file in [ROOT / path, *(ROOT / path).rglob("*")])
    files = sorted(file for file in found if file.suffix in (".h", ".cpp"))
    formatted = subprocess.run([FORMAT, "--dry-run", "--Werror", *files], check=False).returncode == 0

    database, commands = write_database(args.build)
    defines = {Path(c["file"]): re.findall(r" -(?:D|W|std=)[\w+-]+", c["command"]) for c in commands}
    sources = [file for file in files if file.suffix == ".cpp"]
    unbuilt = [source for source in sources if source not in defines]
    for source in unbuilt:
        print(f"{source.relative_to(ROOT)} is not part of the build in {args.build}")

    PASSED.mkdir(parents=True, exist_ok=True)
    version = subprocess.run([TIDY, "--version"], capture_output=True, text=True, check=True).stdout.splitlines()[0]
    settings = version + (ROOT / ".clang-tidy").read_text()
    with ThreadPoolExecutor(args.jobs) as pool:
        built = [source for source in sources if source in defines]
        results = list(pool.map(lambda source: tidy(source, database, settings + str(defines[source])), built))
    print(f"clang-tidy: {results.count(True)} of {len(sources)} files clean")
    return 0 if formatted and all(results) and not unbuilt else 1


if __name__ == "__main__":
    sys.exit(main())
