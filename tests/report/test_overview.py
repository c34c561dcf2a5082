"""The summary, the map, and the groups of many rewrites."""

import xml.etree.ElementTree as ElementTree

import pytest
from inputs import FUSION, SAMPLES, calls, chain

# Two stages of unlike layers, each with enough nodes that the model cannot be shown whole.
LAYERS = {
    "encoder/embed": "Gather",
    "encoder/attention": "MatMul",
    "encoder/norm": "Rsqrt",
    "decoder/conv": "Conv2D",
    "decoder/pool": "MaxPool",
    "decoder/head": "Softmax",
}
OPS = {f"{layer}/n{index}": op for layer, op in LAYERS.items() for index in range(20)}
EDITS = {"decoder/pool/n7": "AvgPool", "decoder/pool/n12": "AvgPool"}
MODEL = chain(list(OPS), OPS), chain(list(OPS), OPS | EDITS)
PHONE = {"width": 390, "height": 844}


def summary_links(page):
    return page.each("#summary a", "e => e.getAttribute('href')")


def test_a_pair_that_cannot_be_shown_whole_opens_on_the_summary(report, export):
    page = report(*MODEL)
    assert page.texts("#views a") == ["Summary", "Map", "Changes"]
    assert page.text("#views [aria-current]") == "Summary"
    assert page.texts(".pane") == []
    slide = ElementTree.parse(export(*MODEL, "--view", "summary", name="summary.svg"))
    headline = slide.find(".//{*}text").text
    assert " ".join(page.texts("#summary text")).startswith(headline)


def test_flags_and_the_switch_choose_the_view(report):
    for inputs, view in {
        FUSION: "Changes",
        (*FUSION, "--view", "summary"): "Summary",
        (*MODEL, "--view", "map"): "Map",
        (*MODEL, "--select", "decoder/pool/n7"): "Changes",
    }.items():
        assert report(*inputs).text("#views [aria-current]") == view
    page = report(*MODEL, "--view", "map")
    page.click("#views a", "Changes")
    assert page.text("#graph") == "main · 120 nodes, 2 changes"
    page.press("y")
    assert page.address() == "#summary"
    page.back()
    assert page.address() == "#0.0"


def test_files_that_were_not_compared_have_no_summary(report):
    assert report(FUSION[0], calls({"f": "sine"}), address="#summary").texts("#views a, #summary") == []


def test_every_link_of_the_summary_leads_on(report):
    page = report(*MODEL)
    addresses = set(summary_links(page))
    assert {"#rewrite.0", "#map"} <= addresses
    for address in addresses:
        page.browser.evaluate(f"new Promise(done => {{ onpopstate = () => done(); location.hash = '{address}' }})")
        page.settle()
        assert len(page.texts(".pane")) == 2, address
        page.press("y")
    page.click("#summary a[href='#rewrite.0']")
    assert [words[0].split()[0] for words in page.ringed()] == ["MaxPool", "AvgPool"]
    assert page.text("#position") == "instance 1 of 2"


def test_the_summary_offers_no_list_of_costs_as_the_report_has_none(report):
    texts = report(SAMPLES / "train_remat.tar.xz", SAMPLES / "train_no_remat.tar.xz").texts("#summary text")
    assert "Findings, by memory" in texts
    assert not any(text.startswith("all costs") for text in texts)


def test_the_header_gives_the_costs_that_the_summary_does(report):
    page = report(SAMPLES / "train_remat.tar.xz", SAMPLES / "train_no_remat.tar.xz")
    memory = next(text for text in page.texts("#summary text") if " → " in text and text.endswith("iB"))
    page.press("c")
    assert memory in page.text("#findings")
    assert "estimate" not in page.text("#findings")


def test_the_summary_is_one_legible_column_on_a_phone(report):
    page = report(*MODEL, **PHONE)
    sizes = page.each("#summary text", "e => parseFloat(getComputedStyle(e).fontSize) * e.getScreenCTM().a")
    assert min(sizes) >= 9.5
    assert max(right for _, _, right, _ in page.bounds("#summary text")) <= 390
    part = "#summary a[aria-label^='decoder']"
    page.each("#summary", "e => { e.scrollTop = e.scrollHeight }")
    page.settle()
    (scrolled,) = page.each("#summary", "e => e.scrollTop")
    assert scrolled > 0
    left, top, _, _ = page.bounds(part)[0]
    page.tap((left + 100, top + 8))
    assert page.text("#graph").endswith("decoder")
    page.back()
    assert page.each("#summary", "e => e.scrollTop") == [scrolled]


def test_the_summary_keeps_names_as_text(report):
    names = [f'</text><z id="z">{index}/n' for index in range(3)]
    page = report(chain(names), chain(names, dict.fromkeys(names, "<z>")), "--view", "summary")
    assert any("<z>" in words for words in page.texts("#summary text"))
    page.press("l")
    assert page.each("z, #z", "e => e.outerHTML") == []


def test_a_part_of_the_map_can_be_entered_and_leads_into_the_graph(report):
    page = report(*MODEL, "--view", "map")
    page.click(".pane text", "decoder")
    assert page.text("#graph").endswith(" › decoder")
    assert [words[0].split()[0] for words in page.ringed()] == ["decoder"] * 2
    page.press("u")
    assert page.address() == "#map"
    page.back()
    page.click(".pane text", "pool")
    assert [words[0].split()[0] for words in page.ringed()] == ["MaxPool", "AvgPool"]
    assert page.text("#details h2") == "decoder/pool/n7"


def test_a_part_that_the_map_has_no_room_to_open_has_its_own_picture(report):
    stages = ["stem", "neck", "body", "tail", "mixer", "gate", "router", "tower"]
    layers = list(enumerate(["embed", "attention", "norm", "conv", "pool"]))
    ops = {
        f"{stage}/{layer}/n{index}": f"{stage}_{layer}_op"
        for stage in stages
        for size, layer in layers
        for index in range(4 + size)
    }
    page = report(chain(list(ops), ops), "--view", "map", height=2000)
    assert "tower" not in page.texts(".frame > text:first-of-type")
    page.click("#tabs button", "Scopes")
    page.click("#list .row span", "tower")
    assert page.texts(".frame > text:first-of-type")[-1] == "tower"
    assert page.texts(".fold > text:first-of-type")[-5:] == [layer for _, layer in layers]
    assert page.text("#list [aria-current]") == "tower|30 nodes"
    page.click("#pictures a", "Nodes")
    assert page.text("#details h2") == "tower/embed/n0"


def test_the_boxes_of_the_map_are_links_that_a_drag_does_not_follow(report):
    page = report(*MODEL, "--view", "map")
    x, y = page.place_of("pool")
    page.browser.drag((x, y), (x + 30, y))
    page.settle()
    assert page.place_of("pool") == pytest.approx([x + 30, y], abs=0.2)
    address = page.open_in_tab(page.place_of("pool"))
    assert page.address() == "#map"
    page = report(*MODEL, "--view", "map", address=address, **PHONE)
    assert page.text("#details h2") == "decoder/pool/n7"
    page.tap(page.centre("#views a", "Map"))
    page.tap(page.place_of("embed"))
    assert page.text("#details h2") == "encoder/embed/n1"


def test_hundreds_of_rewrites_stand_in_a_few_groups(report):
    names = [f"n{index}" for index in range(600)]
    page = report(chain(names), chain(names, {name: f"Op_{name}" for name in names[::3]}))
    (group,) = page.texts("#list .row")
    assert group.startswith("200|") and group.endswith("|200 rewrites")
    page.click("#summary a[href='#group.0']")
    assert page.ringed() == [["Sin n0"], ["Op_n0 n0"]]
    assert page.texts("#list .row")[1:3] == ["1 ×|Sin → Op_n0", "n0"]
    assert page.texts("#list .more") == ["192 more"]
