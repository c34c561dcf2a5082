import os
import re
import subprocess
from pathlib import Path

import pytest

ID = "org.opdiff.opdiff"
SUMMARY = "different: 2 changed, 4 removed, 0 added, 6 same"


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def test_an_installation_can_be_moved_and_still_draws(install, samples):
    moved = install().rename(Path.cwd() / "moved")
    assert sorted(os.listdir(moved / "bin")) == ["graphdef2pydot", "opdiff", "xla2graph"]
    # This pair branches, so it takes Graphviz.
    pair = [moved / f"share/doc/opdiff/examples/mlp.{side}.hlo" for side in ("before", "after")]
    drawn = run(moved / "bin/opdiff", "export", *pair, "-o", "out.svg")
    assert (drawn.returncode, drawn.stderr) == (0, "")
    assert ">mlp.after.hlo</text>" in Path("out.svg").read_text()
    assert run(moved / "bin/graphdef2pydot", "-g0", samples[0]).returncode == 0
    assert Path("default_pydot.png").read_bytes().startswith(b"\x89PNG")


def test_the_text_commands_install_without_qt(install, samples):
    prefix = install(["cli"])
    assert sorted(os.listdir(prefix / "bin")) == ["opdiff", "xla2graph"]
    libraries = run("ldd", prefix / "bin/opdiff").stdout
    assert "libprotobuf" in libraries
    assert not re.search("libQt|libgvc|libX11", libraries)
    assert run(prefix / "bin/opdiff", "diff", *samples).stdout.splitlines()[0] == SUMMARY
    refused = run(prefix / "bin/opdiff", "export", *samples, "-o", "out.png")
    assert refused.returncode == 2
    assert "the window and pictures need the package opdiff" in refused.stderr


def offered(*words):
    return {line.split("\t")[0] for line in run("opdiff", "--complete", *words).stdout.splitlines()} - {":files"}


def test_the_man_page_has_every_command_and_flag_and_no_other(prefix, needs):
    needs("groff")
    page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rHY=0", prefix / "share/man/man1/xla2graph.1")
    assert page.stderr == ""
    commands = offered("")
    assert set(re.findall(r"^   ([a-z]\S+)$", page.stdout, re.M)) == commands
    flags = offered("-").union(*(offered(command, "-") for command in commands))
    assert set(re.findall(r"--[a-z][\w-]*", page.stdout)) == flags


def test_the_desktop_entry_and_the_appstream_data_are_valid(prefix, needs):
    needs("desktop-file-validate", "appstreamcli")
    entry = run("desktop-file-validate", prefix / f"share/applications/{ID}.desktop")
    assert (entry.returncode, entry.stdout) == (0, "")
    report = run("appstreamcli", "validate", "--no-net", prefix / f"share/metainfo/{ID}.metainfo.xml")
    assert report.returncode == 0, report.stdout
    assert len(list(prefix.glob(f"share/icons/hicolor/*/apps/{ID}.*"))) == 2


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("model.hlo", b"ENTRY", "text/x-xla-hlo"),
        ("dump", b"HloModule m\n", "text/x-xla-hlo"),
        ("notes.txt", b"words\n", "text/plain"),
        ("model.hlo.pb", b"\n\0", "application/x-xla-hlo-proto"),
        ("model.mlir", b"module {}\n", "text/x-mlir"),
        ("portable", b"ML\xefR\0", "application/x-mlir-bytecode"),
        ("graph.pbtxt", b"node {}\n", "text/x-tensorflow-graph"),
        ("saved_model.pb", b"\x08\x01\0", "application/x-tensorflow-graph"),
        ("model.onnx", b"\x08\x08\0", "application/x-onnx"),
        ("model.tflite", b"\0", "application/x-tflite"),
        ("lite", b"\x1c\0\0\0TFL3", "application/x-tflite"),
    ],
)
def test_a_file_manager_tells_the_formats(prefix, needs, name, content, kind):
    needs("update-mime-database", "gio")
    Path("mime/packages").mkdir(parents=True)
    Path("mime/packages/opdiff.xml").symlink_to(prefix / f"share/mime/packages/{ID}.xml")
    run("update-mime-database", "mime")
    Path(name).write_bytes(content)
    variables = {**os.environ, "XDG_DATA_HOME": str(Path.cwd()), "GIO_USE_VFS": "local"}
    assert run("gio", "info", "-a", "standard::content-type", name, env=variables).stdout.split()[-1] == kind
    assert (kind + ";" in (prefix / f"share/applications/{ID}.desktop").read_text()) == (kind != "text/plain")
