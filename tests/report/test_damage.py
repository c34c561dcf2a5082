"""A file that lost any part says so, and shows nothing that could pass for the report."""

import pytest
from inputs import FUSION
from page import Page

NOTICE = "This report is damaged: part of its file is missing."
# What to find in the file: each cut starts a few bytes after it.
PARTS = [b"<style>", b'id="query"', b"export class Viewer", b'id="picture-0"', b'id="details-0"', b'<br id="end"']


def words_of(browser, path):
    browser.load(path, 1280, 720)
    browser.wait_until("document.documentElement.className == ''", allows_errors=True)
    words = browser.evaluate("document.body.innerText")
    browser.events.clear()
    return words


@pytest.mark.parametrize("part", PARTS)
def test_a_file_that_ends_early_says_that_it_is_damaged(browser, export, tmp_path, part):
    whole = export(*FUSION).read_bytes()
    (tmp_path / "cut.html").write_bytes(whole[: whole.index(part) + len(part) + 5])
    words = words_of(browser, tmp_path / "cut.html")
    assert words.startswith(NOTICE)
    assert "Different" not in words


@pytest.mark.parametrize("part", [b"<style>", b"export class Viewer", b'"page":'])
def test_so_does_one_that_lost_bytes_in_the_middle(browser, export, tmp_path, part):
    whole = export(*FUSION).read_bytes()
    at = whole.rindex(part) + len(part)
    (tmp_path / "cut.html").write_bytes(whole[:at] + whole[at + 3 :])
    assert words_of(browser, tmp_path / "cut.html").startswith(NOTICE)


def test_the_last_byte_counts(browser, export, tmp_path):
    assert Page(browser, export(*FUSION)).texts("#damaged") == []
    (tmp_path / "cut.html").write_bytes(export(*FUSION).read_bytes()[:-1])
    assert words_of(browser, tmp_path / "cut.html").startswith(NOTICE)
