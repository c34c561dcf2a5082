import shutil
import tempfile

import pytest

import opdiff


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::opdiff.OpdiffWarning")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder that gets the package's temporary files."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def text_only(tmp_path, monkeypatch):
    """Installs the program without its siblings that draw."""
    monkeypatch.setenv("OPDIFF_PROGRAM", shutil.copy(opdiff.find_program(), str(tmp_path)))
