"""opdiff as the operating system sees it: installed, completed by shells, signalled and starved."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("OPDIFF_BUILD", Path(__file__).resolve().parents[2] / "build"))


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    def into_new_prefix(components=("cli", "gui")):
        prefix = tmp_path_factory.mktemp("prefix")
        # By component, which leaves alone the manifest of the user's own installation.
        for component in components:
            command = ["cmake", "--install", BUILD, "--prefix", prefix, "--component", component]
            subprocess.run(command, check=True, capture_output=True)
        return prefix

    return into_new_prefix


@pytest.fixture(scope="session")
def prefix(install):
    return install()


@pytest.fixture(scope="session")
def samples(prefix):
    return [prefix / f"share/doc/opdiff/examples/fusion.{side}.pbtxt" for side in ("before", "after")]


@pytest.fixture(autouse=True)
def installed(prefix, tmp_path, monkeypatch):
    """Each test runs in an empty folder, with the installed commands on its PATH."""
    monkeypatch.setenv("PATH", f"{prefix}/bin:{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def needs():
    def skip_without(*programs):
        for program in programs:
            if not shutil.which(program):
                pytest.skip(f"{program} is not installed")

    return skip_without
