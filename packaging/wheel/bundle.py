"""Puts the libraries, Qt's plugins and the fonts of a conda environment beside the installed programs.

auditwheel does not serve here. It leaves out GL, X11, glib and libstdc++, which a server lacks or has too old, and puts
a Python script in place of each command. The libraries keep their names, so that a user can replace one.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from licences import LicenceError, write_licences

PROGRAMS = ("opdiff", "opdiff-gui", "opdiff-layout")
PLUGINS = (
    "platforms/libqoffscreen.so",
    "platforms/libqxcb.so",
    "platforms/libqwayland.so",
    "wayland-shell-integration/libxdg-shell.so",
    "wayland-decoration-client/libbradient.so",
    "platforminputcontexts/libcomposeplatforminputcontextplugin.so",
    "platforminputcontexts/libibusplatforminputcontextplugin.so",
)
DOT_PLUGIN = "libgvplugin_dot_layout.so"
FONTS = (
    "Inter-Regular.ttf",
    "Inter-Italic.ttf",
    "Inter-SemiBold.ttf",
    "Inter-Bold.ttf",
    "DejaVuSansMono.ttf",
    "DejaVuSansMono-Bold.ttf",
    "DejaVuSans.ttf",  # for the symbols that Inter lacks
)
GLIBC = re.compile(r"lib(c|dl|m|pthread|resolv|rt|util)\.so\.\d+")


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, env={"PATH": os.environ["PATH"]}, text=True)


def libraries_of(file: Path) -> dict[str, Path]:
    """All that loading `file` loads but glibc, by the name that is asked for."""
    found = re.findall(r"^\t(\S+) => (.+?)(?: \(0x\w+\))?$", output_of("ldd", file), re.M)
    if missing := [name for name, path in found if path == "not found"]:
        sys.exit(f"opdiff: {file} needs {', '.join(missing)}; add its package to packaging/wheel/environment.yml")
    return {name: Path(path) for name, path in found if not GLIBC.fullmatch(name)}


def point_at_system(library: Path, environment: Path) -> None:
    """Has a library look for its data, such as keyboard layouts and cursors, where a distribution keeps it.

    conda wrote the environment's path into these strings. They are shortened in the same way: padded with zeros.
    """
    prefix = re.escape(bytes(environment))

    def shortened(string: re.Match[bytes]) -> bytes:
        moved = re.sub(prefix, b"/usr", re.sub(prefix + rb"(?=/etc|/var)", b"", string[0]))
        return moved.ljust(len(string[0]), b"\0")

    library.write_bytes(re.sub(prefix + rb"[^\0]*", shortened, library.read_bytes()))


def check_glibc(file: Path, oldest: str) -> None:
    def number(version: str) -> list[int]:
        return [int(part) for part in version.split(".")]

    for version in re.findall(r"Name: GLIBC_([\d.]+)", output_of("readelf", "--version-info", file)):
        if number(version) > number(oldest):
            sys.exit(f"opdiff: {file.name} needs glibc {version}, but the wheel is tagged for {oldest}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--environment", type=Path, required=True)
    parser.add_argument("--glibc", required=True, help="the oldest version that the wheel's tag promises")
    parser.add_argument("--programs", type=Path, required=True, help="their folder")
    parser.add_argument("--commands", type=Path, required=True, help="the folder of the launcher's copies")
    parser.add_argument("--licences", type=Path, required=True, help="the folder for their list and texts")
    args = parser.parse_args()
    environment: Path = args.environment
    folder: Path = args.programs

    programs = [folder / name for name in PROGRAMS]
    # From each copy to its original.
    libraries = {folder / "plugins" / name: environment / "lib/qt6/plugins" / name for name in PLUGINS}
    libraries[folder / "lib" / DOT_PLUGIN] = environment / "lib/graphviz" / DOT_PLUGIN
    for file in [*programs, *libraries.values()]:
        libraries |= {folder / "lib" / name: path for name, path in libraries_of(file).items()}
    originals = libraries | {folder / "fonts" / name: environment / "fonts" / name for name in FONTS}

    try:
        write_licences(originals.values(), environment, args.licences)
    except LicenceError as error:
        sys.exit(f"opdiff: {error}")

    for copy, original in originals.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
    for library in libraries:
        point_at_system(library, environment)
    for file in [*programs, *libraries]:
        check_glibc(file, args.glibc)
        output_of("strip", "--strip-unneeded", file)
        # RPATH, unlike RUNPATH, comes before the LD_LIBRARY_PATH that users of CUDA and conda set.
        search_path = "$ORIGIN/" + os.path.relpath(folder / "lib", file.parent)
        output_of("patchelf", "--force-rpath", "--set-rpath", search_path, file)
    for command in args.commands.iterdir():
        check_glibc(command, args.glibc)
        output_of("patchelf", "--remove-rpath", command)


if __name__ == "__main__":
    main()
