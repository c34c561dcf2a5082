import contextlib
import os
import subprocess

import pytest
from chromium import Chromium
from firefox import Firefox
from page import Page

# By the variable in which run.sh names the program.
BROWSERS = {"CHROMIUM": Chromium, "FIREFOX": Firefox}


@pytest.fixture(scope="session", params=BROWSERS, ids=str.lower)
def start_browser(request, tmp_path_factory):
    program = os.environ.get(request.param) or pytest.skip(f"there is no {request.param.title()} on the PATH")
    return lambda **options: contextlib.closing(
        BROWSERS[request.param](program, tmp_path_factory.mktemp("profile"), **options)
    )


@pytest.fixture(scope="session")
def browser(start_browser):
    with start_browser() as started:
        yield started


@pytest.fixture(scope="session")
def export(tmp_path_factory):
    """Takes paths, flags, and texts of several lines, which become the files a and b. The browsers share the file."""
    written = {}

    def run(*arguments, name="report.html"):
        if (arguments, name) not in written:
            folder = tmp_path_factory.mktemp("export")
            words = list(arguments)
            for index, word in enumerate(arguments):
                if "\n" in str(word):
                    words[index] = "ab"[index]
                    (folder / words[index]).write_text(word)
            subprocess.run([os.environ["OPDIFF"], "export", *words, "-o", name], cwd=folder, check=True)
            written[arguments, name] = folder / name
        return written[arguments, name]

    return run


@pytest.fixture
def report(browser, export):
    """Exports and opens one. Whatever the test then does, the page must raise no error and fetch nothing."""
    yield lambda *arguments, **screen: Page(browser, export(*arguments), **screen)
    assert browser.errors() == []
    assert [url for url in browser.requests() if not url.split("?")[0].endswith("/report.html")] == []
