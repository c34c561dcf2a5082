"""Lists the conda packages that the bundled files come from, and gathers the texts of their licences."""

import json
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

# Each lets a program under any licence ship it: the LGPL and the EPL as a shared object whose source is named.
ALLOWED = {
    *("0BSD", "AFL-2.1", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "bzip2-1.0.6", "FTL", "HPND"),
    *("HPND-sell-variant", "ISC", "LicenseRef-libglvnd", "MIT", "MIT-open-group", "OFL-1.1", "Zlib"),
    *("zlib-acknowledgement", "EPL-1.0", "LGPL-2.0-or-later", "LGPL-2.1-only", "LGPL-2.1-or-later", "LGPL-3.0-only"),
    "GPL-3.0-only WITH GCC-exception-3.1",
}
# These have no file in the wheel: their code is compiled into the programs.
COMPILED_IN = ("cli11", "flatbuffers", "nlohmann_json")

_GPL_3 = ("ld_impl_linux-64", "info/licenses/COPYING3")
_GCC = (_GPL_3, ("libstdcxx", "share/licenses/libstdc++/RUNTIME.LIBRARY.EXCEPTION"))
# The texts that a package lacks or only refers to, each as a package that has it and a pattern for its path there.
MORE_TEXTS = {
    "graphite2": (("libglib", "info/licenses/LICENSES/LGPL-2.1-or-later.txt"),),
    "libfreetype6": (("freetype", "info/licenses/docs/FTL.TXT"),),
    "libgcc": _GCC,
    "libstdcxx": _GCC,
    "pcre2": (("pcre2", "share/doc/pcre2/LICENCE.md"),),
    # The SPDX document has the notices of the others' code that is inside Qt.
    "qt6-main": (_GPL_3, ("qt6-main", "lib/qt6/sbom/qtbase-*.spdx")),
}

INTRODUCTION = """\
# Software bundled with opdiff

Each package below is conda-forge's build, and the folder of its name has its licence. Its source is at the address
given, and `patches/` in that folder has the patches that were applied to it. Where a package offers a choice of
licences, the one that is used is listed. This software uses the work of the FreeType Project (https://freetype.org).

The files are in `libexec/opdiff-wheel`, under the prefix that pip installed into. The libraries are shared objects
under their usual names, and you may replace any with a compatible build. They were stripped, and the folders that they
search were changed; their code was not.

| Package | Version | Licence | Source | Files |
| --- | --- | --- | --- | --- |
"""


class LicenceError(Exception):
    """Something may not be bundled, or not yet."""


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str  # an SPDX expression
    files: frozenset[Path]
    unpacked: Path  # in the installer's cache, which alone has info/


def installed_packages(environment: Path) -> dict[str, Package]:
    packages = {}
    for file in environment.glob("conda-meta/*.json"):
        record = json.loads(file.read_text())
        files = frozenset(environment / name for name in record["files"])
        packages[record["name"]] = Package(
            record["name"], record["version"], record.get("license", ""), files, Path(record["extracted_package_dir"])
        )
    return packages


def chosen_licence(package: Package) -> str:
    """The first of the package's alternatives whose terms are all allowed. Brackets are not understood."""
    for alternative in package.licence.split(" OR "):
        if "(" not in package.licence and ALLOWED.issuperset(alternative.split(" AND ")):
            return alternative
    raise LicenceError(
        f"{package.name} is under '{package.licence}', which is not known to allow bundling; "
        "do without it, or read the licence and add it to packaging/wheel/licences.py"
    )


def source_of(package: Package) -> str:
    for recipe in ("rendered_recipe.yaml", "meta.yaml"):
        file = package.unpacked / "info/recipe" / recipe
        if file.exists() and (url := re.search(r"^ *source:$.*?url:[\s-]+(\w+://\S+)", file.read_text(), re.M | re.S)):
            return url[1]
    raise LicenceError(f"the recipe of {package.name} in {package.unpacked} names no source")


def copy_texts(package: Package, packages: dict[str, Package], folder: Path) -> None:
    if not package.unpacked.is_dir():
        raise LicenceError(f"{package.unpacked} is gone; delete the wheel's environment, so that it is fetched again")
    if (own := package.unpacked / "info/licenses").is_dir():
        shutil.copytree(own, folder)
    folder.mkdir(parents=True, exist_ok=True)
    for holder, pattern in MORE_TEXTS.get(package.name, ()):
        text = next(packages[holder].unpacked.glob(pattern), None)
        if text is None:
            raise LicenceError(f"{holder} no longer has {pattern}, which the licence of {package.name} needs")
        shutil.copyfile(text, folder / text.name)
    if not any(folder.iterdir()):
        raise LicenceError(f"{package.name} has no licence text; name one in packaging/wheel/licences.py")
    for patch in package.unpacked.glob("info/recipe/**/*.patch"):
        (folder / "patches").mkdir(exist_ok=True)
        shutil.copyfile(patch, folder / "patches" / patch.name)


def write_licences(files: Iterable[Path], environment: Path, folder: Path) -> None:
    """Fills `folder` with BUNDLED.md and a folder for each package. Raises LicenceError if one may not be bundled."""
    packages = installed_packages(environment.resolve())
    owners = {file: package.name for package in packages.values() for file in package.files}
    bundled: dict[str, list[str]] = {name: [] for name in COMPILED_IN}
    for file in files:
        if file.resolve() not in owners:
            raise LicenceError(f"{file} is of no package in {environment}, so its licence is unknown")
        bundled.setdefault(owners[file.resolve()], []).append(file.name)
    rows = []
    for name, names in sorted(bundled.items()):
        package = packages[name]
        licence = chosen_licence(package)
        copy_texts(package, packages, folder / name)
        shown = ", ".join(sorted(names)) or "compiled in"
        rows.append(f"| {name} | {package.version} | {licence} | {source_of(package)} | {shown} |\n")
    (folder / "BUNDLED.md").write_text(INTRODUCTION + "".join(rows))
