import pytest
from inputs import FUSION, chain, long_chain
from pytest import approx


def test_dragging_one_pane_moves_both_and_selects_nothing(report):
    page = report(*FUSION)
    starts = [page.place_of("conv1/Relu", pane) for pane in (0, 1)]
    page.browser.drag(starts[0], (starts[0][0] + 30, starts[0][1] - 50))
    page.settle()
    for pane, (x, y) in enumerate(starts):
        assert page.place_of("conv1/Relu", pane) == approx([x + 30, y - 50], abs=0.1)
    assert page.ringed() == [[], []]


def test_the_wheel_zooms_about_the_pointer(report):
    page = report(*FUSION)
    page.press("1")
    points = [page.place_of("conv1/Relu", pane) for pane in (0, 1)]
    page.browser.wheel(points[1], -400)
    page.settle()
    assert page.text("#zoom") == "200%"
    for pane, point in enumerate(points):
        assert page.place_of("conv1/Relu", pane) == approx(point, abs=1.5)


def test_two_fingers_zoom_about_their_middle(report):
    page = report(*FUSION)
    page.press("1")
    x, y = page.place_of("conv1/Relu")
    page.browser.touch([(x, y - 40), (x, y + 40)], [(x, y - 120), (x, y + 120)])
    page.settle()
    assert page.text("#zoom") == "300%"
    assert page.place_of("conv1/Relu") == approx([x, y], abs=2)


def test_keys_pan_zoom_and_fit(report):
    page = report(*FUSION)
    fitted = page.place_of("conv1/Relu")
    page.press("ArrowDown")
    assert page.place_of("conv1/Relu") == approx([fitted[0], fitted[1] - 80], abs=0.1)
    page.press("1")
    page.press("+", "Shift")
    assert page.text("#zoom") == "125%"
    page.click("#fit")
    assert page.place_of("conv1/Relu") == approx(fitted, abs=0.1)


def test_a_click_selects_a_node_in_both_panes_with_its_edges(report):
    page = report(*FUSION)
    page.click_at(page.place_of("conv1/Relu"))
    assert page.ringed() == [["Relu conv1/Relu"], ["_FusedConv2D conv1/Relu"]]
    assert page.each(".lit > :first-child", "e => getComputedStyle(e).strokeWidth") == ["2.4px"] * 4
    page.press("Escape")
    assert page.ringed() == [[], []]


def test_the_overlay_is_one_pane(report):
    page = report(*FUSION, "--layout", "overlay", "--select", "conv1/BiasAdd")
    assert page.texts(".caption b") == ["Overlay"]
    assert page.ringed() == [["BiasAdd conv1/BiasAdd"]]


@pytest.mark.parametrize(("palette", "fill"), [("classic", "rgb(255, 209, 207)"), ("git", "rgb(250, 233, 160)")])
def test_the_palette_colours_boxes_and_details_alike(report, palette, fill):
    page = report(*FUSION, "--palette", palette, "--select", "conv1/Relu")
    assert page.each(".pane:last-child .node > rect:first-child", "e => getComputedStyle(e).fill")[1] == fill
    assert page.each(".differs", "e => getComputedStyle(e).backgroundColor")[1] == fill


def test_text_fits_its_box_in_a_wider_font(report):
    page = report(*FUSION)
    page.each("text", "e => { e.style.fontFamily = 'monospace'; e.style.fontSize = '16px' }")
    overhang = "e => e.getBoundingClientRect().right - e.parentNode.querySelector('rect').getBoundingClientRect().right"
    assert max(page.each(".node text, .chip text", overhang)) < 0


def test_only_what_is_near_the_view_has_elements(report):
    page = report(long_chain(3000), long_chain(3000, {"block299/n2990": "Cos"}), "--view", "all")
    assert 'type="application/zlib"' in page.path.read_text()
    page.press("n")
    assert page.ringed() == [["Sin block299/n2990"], ["Cos block299/n2990"]]
    assert len(page.texts(".node")) < 100
    page.press("f")
    assert page.texts(".node") == []
    assert len(page.texts(".blots.changed")) == 2


def test_scopes_keep_their_titles_from_afar(report):
    page = report(
        chain([f"{scope}/n{index}" for scope in ("encoder", "decoder") for index in range(40)]), "--view", "all"
    )
    assert page.texts(".far-title") == []
    page.press("f")
    assert sorted(page.texts(".far-title")) == ["decoder", "encoder"]


def test_the_caption_has_the_scope_that_the_boxes_drop(report):
    page = report(chain(["model/encoder/a", "model/encoder/b"]))
    assert page.text(".caption .scope") == "in model/encoder/"
    assert page.texts(".node text:last-of-type") == ["…/a", "…/b"]


def test_a_selected_nodes_stubs_leave_their_own_ports_and_go_round_boxes(report):
    graph = 'node { name: "unpack" op: "Unpack" }\nnode { name: "s0" op: "Source" input: "^unpack" }\n'
    for port in range(20):
        uses = f'input: "unpack:{port}" ' * 2
        graph += f'node {{ name: "s{port + 1}" op: "Step" input: "s{port}" {uses} }}\n'
    # A small picture would draw them all.
    page = report(graph + long_chain(45), "--view", "all", "--select", "unpack", height=3000)
    page.press("f")
    # Each line's start, and how many of its points lie in a box.
    lines = page.each(
        ".stub .line",
        """line => {
            const boxes = [...document.querySelectorAll(".node > :first-child")].map(e => e.getBoundingClientRect());
            const points = Array.from({length: line.getTotalLength() / 4},
                (_, i) => line.getPointAtLength(4 * i).matrixTransform(line.getScreenCTM()));
            const isIn = ({x, y}) =>
                boxes.some(b => x > b.left + 1 && x < b.right - 1 && y > b.top + 1 && y < b.bottom - 1);
            return [points[0].x, points.filter(isIn).length];
        }""",
    )
    assert len(lines) == 39
    assert len({start for start, _ in lines}) == 20
    assert [inside for _, inside in lines] == [0] * 39
    assert page.each(".stub.control", "e => 1") == [1]
    assert page.texts(".portLabel text") == [str(port) for port in range(1, 20)]
