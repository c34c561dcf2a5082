import json
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import FUSION, png_size, svg_texts

import opdiff

TEXTS = [path.read_text() for path in FUSION]


def captions(drawing):
    texts = svg_texts(drawing.export("out.svg"))
    return [texts[texts.index(role) + 1] for role in ("Before", "After")]


@pytest.mark.pictures
def test_export_draws_the_comparison_that_was_made():
    path = opdiff.diff(*FUSION, keep="order").export("-o.svg")
    assert path == Path("-o.svg")
    assert "Different: 3 changed, 4 removed" in svg_texts(path)
    width, height = png_size(opdiff.diff(*FUSION).export("one.png").read_bytes())
    assert png_size(opdiff.diff(*FUSION).export("two.png", scale=2).read_bytes()) == (2 * width, 2 * height)


@pytest.mark.pictures
def test_a_summary_is_a_slide_with_a_title():
    drawing = opdiff.draw(*FUSION, view="summary")
    assert png_size(drawing.export("out.png").read_bytes()) == (1280, 720)
    texts = svg_texts(drawing.export("out.svg", title="--Release 12"))
    assert texts[0] == "--Release 12"
    assert "2 × Conv2D + BiasAdd + Relu → _FusedConv2D" in texts


@pytest.mark.pictures
def test_a_later_picture_option_replaces_an_earlier_one():
    drawing = opdiff.draw(FUSION[0], focus="conv1/Relu", radius=0)

    def drawn(**options):
        (pane,) = json.loads(drawing.export("out.json", **options).read_text())["panes"]
        return sorted(box["name"] for box in pane["boxes"] if box["kind"] == "node")

    assert drawn() == ["conv1/Relu"]
    assert drawn(radius=1) == ["conv1/BiasAdd", "conv1/Relu", "conv2/Conv2D"]


@pytest.mark.pictures
@pytest.mark.parametrize(
    ("graphs", "labels", "expected"),
    [
        (FUSION, None, ["fusion.before.pbtxt", "fusion.after.pbtxt"]),
        (FUSION, ["v1", "-v2"], ["v1", "-v2"]),
        (TEXTS, None, ["before/text", "after/text"]),
        (TEXTS, ["../a\nb", ".."], ["..∕a b", "graph"]),
        (TEXTS, ["before", "after"], ["before", "after"]),
    ],
)
def test_captions_are_never_temporary_names(graphs, labels, expected):
    assert captions(opdiff.diff(*graphs, labels=labels)) == expected


@pytest.mark.pictures
def test_the_program_judges_the_output():
    with pytest.raises(opdiff.OpdiffError, match="out.bmp: cannot tell what to write"):
        opdiff.diff(*FUSION).export("out.bmp")
    shutil.copy(FUSION[0], "model.json")
    with pytest.raises(opdiff.OpdiffError, match="it is one of the inputs"):
        opdiff.draw("model.json", labels=["model"]).export("model.json")


def test_export_says_what_a_text_only_install_lacks(text_only):
    with pytest.raises(opdiff.OpdiffError, match="pictures need"):
        opdiff.diff(*FUSION).export("out.png")


def test_show_says_what_to_do_without_a_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(opdiff.OpdiffError, match=r"needs a display. Without one, print\(opdiff.diff"):
        opdiff.show(*FUSION)
    with pytest.raises(opdiff.OpdiffError, match="inline=True needs a notebook"):
        opdiff.show(*FUSION, inline=True)


@pytest.fixture
def display(tmp_path, monkeypatch):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb or xdotool is not installed")
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", ":" + server.stdout.readline().strip())
        monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
        monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
        monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS", raising=False)
        yield server
        server.terminate()


def find_window(title):
    command = ["xdotool", "search", "--sync", "--onlyvisible", "--name", title]
    return subprocess.check_output(command, text=True, timeout=60).strip()


def close_window(window):
    subprocess.run(
        ["xdotool", "windowfocus", "--sync", window, "sleep", "0.5", "key", "ctrl+q"], check=True, timeout=60
    )


@pytest.mark.pictures
def test_show_waits_for_the_window(display, scratch):
    with ThreadPoolExecutor() as pool:
        shown = pool.submit(opdiff.show, *TEXTS, labels=["old", "new"])
        try:
            window = find_window("^old .* new")
            assert not shown.done()
            close_window(window)
            assert shown.result(timeout=60) is None
        finally:
            display.terminate()  # or a window left open would hold up the pool
    assert os.listdir(scratch) == []


@pytest.mark.pictures
def test_a_window_that_is_not_waited_for_keeps_its_files_until_it_closes(display, scratch):
    opdiff.show(*TEXTS, labels=["old", "new"], wait=False)
    window = find_window("^old .* new")
    assert sorted(path.name for path in scratch.glob("*/*")) == ["new", "old"]
    close_window(window)
    deadline = time.monotonic() + 60
    while os.listdir(scratch) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert os.listdir(scratch) == []
