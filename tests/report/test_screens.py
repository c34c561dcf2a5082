"""The page on a phone, in the dark scheme, and with the room that a desktop has."""

import pytest
from inputs import FUSION, long_chain
from page import Page

PHONE = {"width": 390, "height": 844}
WIDE = 'node { name: "x" op: "In" }\n' + "".join(
    f'node {{ name: "u{index}" op: "Sin" input: "x" }}\n' for index in range(7)
)


def is_stacked(page):
    first, second = page.bounds(".pane")
    return first[0] == second[0] and first[3] <= second[1]


def test_the_dark_scheme_reaches_the_pictures(start_browser, export):
    with start_browser(is_dark=True) as browser:
        page = Page(browser, export(*FUSION, "--select", "conv1/Relu"))
        assert page.each(".surface", "e => getComputedStyle(e).backgroundColor") == ["rgb(15, 19, 25)"] * 2
        assert page.each("#verdict", "e => getComputedStyle(e).color") == ["rgb(230, 237, 243)"]
        # An unchanged box and the page are both white in the light scheme.
        fills = page.each(".pane:last-child .node > rect:first-child", "e => getComputedStyle(e).fill")
        assert set(fills) == {"rgb(23, 28, 35)", "rgb(90, 31, 34)"}
        assert page.each(".node > text:first-of-type", "e => getComputedStyle(e).fill")[0] == "rgb(230, 237, 243)"
        assert browser.errors() == []


def test_a_finger_can_work_it_on_a_phone(report):
    page = report(*FUSION, **PHONE)
    assert is_stacked(page)
    assert page.texts("nav, #details") == []
    page.tap(page.centre("#show-lists"))
    page.tap(page.centre("#list .row span", "Conv2D"))
    assert page.texts("nav") == []
    assert page.ringed()[1] == ["_FusedConv2D conv1/Relu"]
    page.tap(page.centre("#details a", "image"))
    assert page.ringed() == [["Placeholder image"]] * 2
    page.tap(page.centre("#show-details"))
    assert page.texts("#details") == []
    page.tap(page.place_of("conv1/Conv2D"))
    assert page.ringed() == [["Conv2D conv1/Conv2D"], []]
    assert page.each("html", "e => [e.scrollWidth, e.scrollHeight]") == [[390, 844]]
    controls = [box for box in page.bounds("#top button, #top a, #path button, #path a") if box[2] > box[0]]
    assert all(right <= 390 and min(right - left, bottom - top) >= 34 for left, top, right, bottom in controls)


def test_one_graph_has_no_changes_to_step_through_on_a_phone(report):
    assert report(FUSION[0], **PHONE).texts("#top button") == ["Lists"]


def test_the_panes_of_a_wide_graph_are_stacked(report):
    pair = WIDE, WIDE.replace("In", "Other")
    assert is_stacked(report(*pair, "--view", "all"))
    assert not is_stacked(report(*pair, "--view", "all", "--layout", "side"))
    assert not is_stacked(report(*FUSION))
    assert is_stacked(report(*FUSION, "--layout", "stacked"))


def test_a_picture_too_large_to_fit_opens_on_whole_boxes_of_a_legible_size(report):
    for height in (600, 640, 680):
        page = report(long_chain(60), long_chain(60, {"block3/n30": "Cos"}), "--view", "all", height=height)
        _, top, _, bottom = page.bounds(".surface")[0]
        boxes = page.bounds(".pane:first-child .node")
        assert [box for box in boxes if box[1] < top < box[3] or box[1] < bottom < box[3]] == []
        assert top < page.place_of("block3/n30")[1] < bottom
        assert int(page.text("#zoom").rstrip("%")) >= 85


def test_the_details_give_way_when_they_are_empty(report):
    page = report(*FUSION)
    assert page.bounds("#panes")[0][2] == 1280
    page.press("n")
    assert page.bounds("#panes")[0][2] == page.bounds("#details")[0][0] < 1000
    page.press("Escape")
    assert page.texts("#details") == []
    page.click("#show-details")
    assert page.text("#details h2") == "main"


def test_the_keyboard_scrolls_the_details(report):
    page = report(*FUSION, "--select", "conv1/Relu", height=320)
    ring = page.bounds(".ring")
    page.press("d")
    for key in ("ArrowDown", "PageDown"):
        (earlier,) = page.each("#details", "e => e.scrollTop")
        page.press(key)
        page.browser.wait_until(f"document.querySelector('#details').scrollTop > {earlier}")
    assert page.bounds(".ring") == ring
    page.press("Escape")
    page.press("ArrowDown")
    assert page.bounds(".ring")[0][1] == pytest.approx(ring[0][1] - 80, abs=0.2)
