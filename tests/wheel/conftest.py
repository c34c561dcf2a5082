"""Two roots with the wheel installed and nothing of the checkout: Debian 11 with only Python, and glibc 2.17 alone."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOTS = Path(os.environ["OPDIFF_ROOTS"])
WHEEL = Path(os.environ["OPDIFF_WHEEL"])
SYSROOT = Path(os.environ["OPDIFF_WHEEL_ENVIRONMENT"]) / "x86_64-conda-linux-gnu/sysroot"
VARIABLES = {"PATH": "/home/venv/bin:/usr/bin:/bin", "HOME": "/home"}
ENTER = 'mount -t proc proc "$0/proc" && exec env -i "$@"'


@dataclass
class Root:
    folder: Path

    @property
    def home(self):
        return self.folder / "home"

    def command(self, *words, **variables):
        """Runs as an ordinary user, in /home, with only these variables."""
        settings = [f"{name}={value}" for name, value in (VARIABLES | variables).items()]
        enter = [shutil.which("unshare"), "--root", self.folder, "--wd=/home", "--setuid=1000", "--setgid=1000"]
        return ["unshare", "--mount", "sh", "-c", ENTER, self.folder, *settings, *enter, *words]

    def run(self, *words, status=0, **variables):
        done = subprocess.run(self.command(*words, **variables), capture_output=True, encoding="utf-8", timeout=300)
        assert (done.returncode, done.stderr) == (status, "")
        return done.stdout

    def make_home(self):
        shutil.rmtree(self.home, ignore_errors=True)
        self.home.mkdir()
        os.chown(self.home, 1000, 1000)


@pytest.fixture(scope="session")
def debian():
    root = Root(ROOTS / "bullseye")
    root.make_home()
    shutil.copy(WHEEL, root.home)
    root.run("python3", "-m", "venv", "venv")
    root.run("pip", "install", "--no-index", WHEEL.name)
    (root.home / "samples").symlink_to("venv/share/doc/opdiff/examples")
    return root


@pytest.fixture(scope="session")
def oldest_glibc(debian):
    """It has no Python, so it gets a copy of what pip installed."""
    root = Root(ROOTS / "glibc-2.17")
    shutil.rmtree(root.folder, ignore_errors=True)
    shutil.copytree(SYSROOT / "lib64", root.folder / "lib64", symlinks=True)
    assert (root.folder / "lib64/libc.so.6").resolve().name == "libc-2.17.so"
    for folder in ("proc", "dev"):
        (root.folder / folder).mkdir()
    for device in ("dev/null", "dev/urandom"):
        subprocess.run(["cp", "--archive", debian.folder / device, root.folder / device], check=True)
    root.make_home()
    shutil.copytree(debian.home / "venv", root.home / "venv", symlinks=True)
    (root.home / "samples").symlink_to("venv/share/doc/opdiff/examples")
    return root


@pytest.fixture(params=["debian", "oldest_glibc"])
def root(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def display():
    """The roots reach it by its abstract socket."""
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-noreset"], stdout=subprocess.PIPE, text=True) as server:
        yield ":" + server.stdout.readline().strip()
        server.terminate()
