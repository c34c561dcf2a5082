"""The installed wheel, on systems that have none of its libraries."""

import json
import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

FUSION = ["samples/fusion.before.pbtxt", "samples/fusion.after.pbtxt"]
VERDICT = "different: 2 changed, 4 removed, 0 added, 6 same"
PROGRAMS = "venv/libexec/opdiff-wheel"
PNG = b"\x89PNG\r\n\x1a\n"
USE = """
import sys, opdiff
print(opdiff.find_program())
result = opdiff.diff(*sys.argv[1:])
result.export("python.png")
print(result)
"""


def test_debian_is_bare(debian):
    names = [file.name for file in debian.folder.glob("usr/lib/**/*.so*")]
    assert "libz.so.1" in names
    assert not [name for name in names if re.match("lib(Qt|gvc|proto|font|freetype|E?GL|X|xcb|glib)", name)]
    assert not (debian.folder / "usr/share/fonts").exists()


def test_diff(root):
    assert root.run("opdiff", "diff", *FUSION, status=1).splitlines()[0] == VERDICT


def test_cost(root):
    report = root.run("opdiff", "cost", "samples/train_remat.tar.xz", "samples/train_no_remat.tar.xz")
    assert report.splitlines()[0] == "jit_train_step needs 1.7 times the memory: 10.0 → 16.6 MiB"


def exported(root, name):
    root.run("opdiff", "export", *FUSION, "-o", name)
    return (root.home / name).read_bytes()


def test_export(root):
    assert exported(root, "größe.png").startswith(PNG)
    assert "_FusedConv2D" in "".join(ElementTree.fromstring(exported(root, "a.svg")).itertext())
    assert exported(root, "a.html").lower().startswith(b"<!doctype html>")
    fonts = set(re.findall(rb"/FontName /(?:\w+\+)?([\w-]+)", exported(root, "a.pdf")))
    assert fonts == {b"Inter-Regular", b"Inter-SemiBold", b"DejaVuSansMono"}


def test_graphviz_lays_out(root):
    """Without it there would still be a picture, and a warning, which `run` refuses."""
    root.run("opdiff", "export", "samples/step.relu.hlo", "-o", "step.svg")


def test_the_other_commands(root):
    root.run("graphdef2pydot", "-g0", FUSION[0], "-g1", FUSION[1], "-o", "pydot.png")
    assert (root.home / "pydot.png").read_bytes().startswith(PNG)
    assert root.run("xla2graph", "samples/mlp.before.hlo") == root.run("opdiff", "xla2graph", "samples/mlp.before.hlo")


def test_the_window_opens(root, display):
    def xdotool(*words):
        return subprocess.check_output(["xdotool", *words], env=os.environ | {"DISPLAY": display}, timeout=60).strip()

    with subprocess.Popen(root.command("opdiff", *FUSION, DISPLAY=display)) as program:
        try:
            window = xdotool("search", "--sync", "--onlyvisible", "--name", "fusion.before")
            # What an editor would inherit.
            variables = Path(f"/proc/{program.pid}/environ").read_text().split("\0")[:-1]
            assert sorted(variable.partition("=")[0] for variable in variables) == ["DISPLAY", "HOME", "PATH"]
            xdotool("windowfocus", "--sync", window, "sleep", "0.5", "key", "ctrl+q")
            assert program.wait(60) == 0
        finally:
            program.kill()


@pytest.mark.parametrize(
    ("options", "variables", "prefix"),
    [
        (None, {}, "/home/venv"),
        (["--target", "target"], {"PYTHONPATH": "/home/target"}, "/home/target"),
        (["--prefix", "a prefix"], {"PYTHONUSERBASE": "/home/a prefix"}, "/home/a prefix"),
    ],
)
def test_python_finds_its_program_without_path(debian, options, variables, prefix):
    if options:
        wheel = next(debian.home.glob("*.whl")).name
        debian.run("pip", "install", "--no-index", "--ignore-installed", "--no-warn-script-location", *options, wheel)
    (debian.home / "python.png").unlink(missing_ok=True)
    python = "/usr/bin/python3" if options else "/home/venv/bin/python"
    lines = debian.run(python, "-c", USE, *FUSION, PATH="/usr/bin", **variables).splitlines()
    assert lines[:2] == [f"{prefix}/libexec/opdiff-wheel/opdiff", VERDICT]
    assert (debian.home / "python.png").read_bytes().startswith(PNG)
    assert debian.run(f"{prefix}/bin/opdiff", "diff", *FUSION, status=1).splitlines()[0] == VERDICT


def test_a_captured_command_gets_nothing_of_the_wheel(debian):
    script = "import json, os; json.dump([dict(os.environ), open('/proc/self/maps').read()], open('seen.json', 'w'))"
    subprocess.run(debian.command("opdiff", "capture", "-o", "dump", "--", "/usr/bin/python3", "-c", script))
    variables, mapped = json.loads((debian.home / "seen.json").read_text())
    assert not [name for name in variables if name.startswith(("LD_", "QT_", "FONTCONFIG_", "XKB_"))]
    assert "opdiff-wheel" not in mapped + str(variables)


def test_the_users_own_libraries_and_plugins_are_not_loaded(debian):
    plain = exported(debian, "plain.png")
    other = debian.home / "other"
    other.mkdir()
    for library in (debian.home / PROGRAMS / "lib").iterdir():
        (other / library.name).write_text("not a library")
    debian.run("opdiff", "export", *FUSION, "-o", "other.png", LD_LIBRARY_PATH="other", QT_PLUGIN_PATH="other")
    assert (debian.home / "other.png").read_bytes() == plain


def test_every_bundled_file_has_a_licence(debian):
    (licences,) = debian.home.glob("venv/lib/*/site-packages/opdiff-*.dist-info/licenses")
    rows = [
        line.strip("| ").split(" | ") for line in (licences / "BUNDLED.md").read_text().splitlines() if "://" in line
    ]
    rows = [row for row in rows if len(row) == 5]
    listed = {name for row in rows for name in row[4].split(", ")} - {"compiled in"}
    assert listed == {file.name for file in (debian.home / PROGRAMS).glob("*/**/*") if file.is_file()}
    for name, *_ in rows:
        assert any(file.is_file() for file in (licences / name).rglob("*"))
