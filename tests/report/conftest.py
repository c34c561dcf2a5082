import os
import subprocess

import pytest
from browser import Browser
from page import Page


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    started = Browser(os.environ["CHROMIUM"], tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def export(tmp_path):
    """Takes paths, flags, and texts of several lines, which become the files a and b."""

    def run(*arguments, name="report.html"):
        words = list(arguments)
        for index, word in enumerate(arguments):
            if "\n" in str(word):
                words[index] = "ab"[index]
                (tmp_path / words[index]).write_text(word)
        subprocess.run([os.environ["OPDIFF"], "export", *words, "-o", name], cwd=tmp_path, check=True)
        return tmp_path / name

    return run


@pytest.fixture
def report(browser, export):
    """Exports and opens one. Whatever the test then does, the page must raise no error and fetch nothing."""
    yield lambda *arguments: Page(browser, export(*arguments))
    assert browser.errors() == []
    assert [url for url in browser.requests() if not url.split("#")[0].endswith("/report.html")] == []
