import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import FUSION, PACKAGE

import opdiff


def script(path, body=""):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_the_variable_comes_first_then_the_checkout_then_the_path(tmp_path):
    shutil.copytree(PACKAGE / "src/opdiff", "clone/packaging/python/src/opdiff")

    def found(**variables):
        environment = {"PATH": str(tmp_path / "bin"), "PYTHONPATH": "clone/packaging/python/src", **variables}
        command = [sys.executable, "-c", "import opdiff; print(opdiff.find_program())"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        return (done.stdout + done.stderr).splitlines()[-1]

    advice = found()
    assert "ProgramNotFoundError: This package needs the opdiff program" in advice
    assert all(way in advice for way in ["packaging/install.sh", "packaging/deb.sh", "opdiff-cli", "OPDIFF_PROGRAM"])
    for path in (tmp_path / "bin/opdiff", tmp_path / "clone/build/opdiff"):
        script(path)
        assert found() == str(path)
    assert str(script("other")) == found(OPDIFF_PROGRAM="./other")


def test_a_wrong_variable_is_not_passed_over(monkeypatch):
    monkeypatch.setenv("OPDIFF_PROGRAM", os.curdir)
    with pytest.raises(opdiff.ProgramNotFoundError, match="OPDIFF_PROGRAM is '.', which is not a program"):
        opdiff.diff(*FUSION)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("kill -KILL $$", "was ended by signal 9"),
        ("echo 'libfoo.so: not found' >&2; exit 127", "gave status 127\nlibfoo.so: not found"),
        ("exit 1", "gave status 1"),
        ('echo \'{"schema": 1, "verdict": "identical",\'; echo \'opdiff: disk full\' >&2; exit 2', "^disk full$"),
        ("echo '{\"schema\": 2}'", "does not fit this package"),
        ("echo hello", "does not fit this package"),
    ],
)
def test_a_program_that_fails_gives_no_verdict(monkeypatch, body, message):
    monkeypatch.setenv("OPDIFF_PROGRAM", str(script("fake", body)))
    with pytest.raises(opdiff.OpdiffError, match=message):
        opdiff.assert_same(*FUSION)


def test_the_package_and_the_program_have_one_version():
    assert subprocess.check_output([opdiff.find_program(), "--version"], text=True) == f"opdiff {opdiff.__version__}\n"
