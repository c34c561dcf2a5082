"""Through IPython's own formatter and display machinery."""

import base64

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from support import FUSION, FUSION_REPORT, chain, hlo, png_size

import opdiff


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    shell = InteractiveShell.instance()
    yield shell
    InteractiveShell.clear_instance()


def png_of(data):
    png = data["image/png"]
    return base64.b64decode(png) if isinstance(png, str) else png


@pytest.mark.pictures
def test_a_diff_is_a_sharp_picture_with_the_report_as_its_text(shell, scratch):
    result = opdiff.diff(*FUSION)
    data, metadata = shell.display_formatter.format(result)
    assert sorted(data) == ["image/png", "text/plain"]
    assert data["text/plain"] == FUSION_REPORT
    assert png_of(data) == result.export("expected.png", scale=2).read_bytes()
    assert metadata == {"image/png": {"width": png_size(png_of(data))[0] // 2, "unconfined": False}}
    assert list(scratch.iterdir()) == []


@pytest.mark.pictures
def test_show_displays_in_the_cell(shell):
    with capture_output() as captured:
        opdiff.show(*FUSION, layout="overlay", ignore="device")
    (output,) = captured.outputs
    assert output.data["text/plain"] == FUSION_REPORT
    assert png_of(output.data) == opdiff.draw(*FUSION).export("expected.png", scale=2, layout="overlay").read_bytes()


@pytest.mark.pictures
def test_one_graph_has_its_counts_as_text(shell):
    drawing = opdiff.draw(FUSION[0])
    data, _ = shell.display_formatter.format(drawing)
    assert "12 nodes" in data["text/plain"]
    assert png_of(data) == drawing.export("expected.png", scale=2).read_bytes()


@pytest.mark.pictures
@pytest.mark.parametrize("length", [200, 20_000])
def test_a_long_diff_is_folded_to_its_changes(shell, length):
    result = opdiff.diff(chain(["abs"] * length + ["tanh"]), chain(["abs"] * length + ["sine"]))
    data, _ = shell.display_formatter.format(result)
    assert png_of(data) == result.export("expected.png", scale=2, view="changes").read_bytes()
    assert png_size(png_of(data))[1] < 2000


@pytest.mark.pictures
def test_a_wide_lone_graph_stays_whole_and_scrolls(shell):
    drawing = opdiff.draw(
        hlo("y = f32[2,2] abs(x)", *(f"a_rather_long_name_for_node_{i} = f32[2,2] sine(y)" for i in range(15)))
    )
    data, metadata = shell.display_formatter.format(drawing)
    assert png_of(data) == drawing.export("expected.png", view="all").read_bytes()
    assert metadata["image/png"]["unconfined"]


@pytest.mark.pictures
def test_a_picture_that_is_too_large_becomes_text(shell):
    with pytest.warns(opdiff.OpdiffWarning, match=r"too large for a notebook; use .show\(focus=NODE\)"):
        data, _ = shell.display_formatter.format(opdiff.draw(chain(["abs"] * 1000), view="all"))
    assert list(data) == ["text/plain"]


def test_a_text_only_install_shows_the_report(shell, text_only):
    with pytest.warns(opdiff.OpdiffWarning, match="showing text in place of a picture: .*pictures need"):
        assert shell.display_formatter.format(opdiff.diff(*FUSION)) == ({"text/plain": FUSION_REPORT}, {})
    with pytest.warns(opdiff.OpdiffWarning, match="showing text"), capture_output() as captured:
        opdiff.show(*FUSION)
    assert [output.data for output in captured.outputs] == [{"text/plain": FUSION_REPORT}]


def test_an_inconclusive_diff_says_what_is_withheld(shell):
    shell.display_formatter.active_types = ["text/plain"]
    elided = hlo("c = f32[2,2] constant({...})")
    for shown in (opdiff.diff(elided, elided), opdiff.draw(elided, elided)):
        text = shell.display_formatter.format(shown)[0]["text/plain"]
        assert text.startswith("inconclusive: ")
        assert "1 constant in both inputs" in text


def test_a_terminal_gets_text_and_the_window(shell, text_only, monkeypatch):
    shell.display_formatter.active_types = ["text/plain"]  # as IPython's terminal sets it
    # An attempt to draw would warn, and so fail the test.
    assert shell.display_formatter.format(opdiff.diff(*FUSION)) == ({"text/plain": FUSION_REPORT}, {})
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(opdiff.OpdiffError, match="needs a display"):
        opdiff.show(*FUSION)
