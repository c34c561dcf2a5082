"""A node that no picture holds is drawn among its neighbours by the page itself."""

from inputs import calls, chain, long_chain

# One node more than a report draws in full, with more changes than its first picture has room for.
LENGTH = 15001
EDITS = {f"block{index // 10}/n{index}": "Cos" for index in range(0, 12000, 4)} | {"block1400/n14000": "Tan"}
LARGE = long_chain(LENGTH), long_chain(LENGTH, EDITS), "--view", "changes"
# Hiding an op leaves even a small graph without a picture of all its nodes.
HIDE = "--view", "all", "--hide", "Cos"


def go_to(page, query):
    page.search(query)
    page.press("Enter")
    page.press("Escape")


def column(page, pane=0):
    """The last words of the boxes and tags, from top to bottom."""
    parts = f".pane:nth-child({pane + 1}) :is(.node, .tag)"
    found = page.each(parts, "e => [e.getBoundingClientRect().top, e.querySelector('text:last-of-type').textContent]")
    return [words for _, words in sorted(found)]


def test_a_node_of_a_large_pair_is_drawn_on_both_sides_and_one_can_walk_on(report):
    page = report(*LARGE, height=1000)
    go_to(page, "block1300/n13005")
    assert page.ringed() == [["Sin block1300/n13005"]] * 2
    names = [f"block1300/n{index}" for index in range(13001, 13010)]
    assert column(page, 0) == column(page, 1) == [f"from {names[0]}", *names[1:-1], f"to {names[-1]}"]
    assert page.place_of(names[2], 0)[1] == page.place_of(names[2], 1)[1]
    page.click_at(page.place_of("block1300/n13007", 1))
    assert page.ringed() == [["Sin block1300/n13007"]] * 2
    page.click(".tag text", "to block1301/n13011")
    assert page.text("#notice") == "The neighbours of block1301/n13011. Choose one to walk on."
    page.back()
    assert page.ringed() == [["Sin block1300/n13007"]] * 2


def test_each_instance_of_a_rewrite_is_drawn_however_many_there_are(report):
    page = report(*LARGE, address="#rewrite.0.2500")
    assert page.ringed() == [["Sin block1000/n10000"], ["Cos block1000/n10000"]]
    assert page.text("#pictures [aria-current]") == "Neighbours"
    page.click("#list .row span", "Sin → Tan")
    assert page.ringed() == [["Sin block1400/n14000"], ["Tan block1400/n14000"]]


def test_an_instance_that_lies_far_apart_is_gathered(report):
    steps = [f"n{index}" for index in range(40)]
    # One of the two ops that are fused must come early, and the other late.
    before = chain(steps).replace('input: "n0"', 'input: "n0" input: "^early"') + (
        'node { name: "early" op: "Exp" input: "n0" }\nnode { name: "last" op: "Mul" input: "n39" input: "early" }\n'
    )
    after = chain(steps) + 'node { name: "last" op: "Fused" input: "n39" input: "n0" }\n'
    page = report(before, after, "--view", "all")
    page.click("#list .row span", "Exp + Mul")
    assert [sorted(words) for words in page.ringed()] == [["Exp early", "Mul last", "Sin n1"], ["Fused last", "Sin n1"]]
    assert page.text("#pictures [aria-current]") == "Neighbours"


def test_its_boxes_look_like_those_of_any_picture(report):
    pair = chain("abcd", {"a": "Cos"}), chain("abcd", {"a": "Cos", "c": "Tan"})
    looks = "e => [...e.children].map(part => [part.textContent, getComputedStyle(part).fill]).join()"
    whole = report(*pair).each(".node", looks)
    page = report(*pair, *HIDE)
    go_to(page, "op:cos")
    assert page.text("#pictures [aria-current]") == "Neighbours"
    assert sorted(page.each(".node", looks)) == sorted(whole)


def test_chips_ports_control_edges_and_cycles_are_drawn(report):
    graph = """
    node { name: "weight" op: "Const" }
    node { name: "split" op: "Split" input: "next" }
    node { name: "guard" op: "NoOp" }
    node { name: "hidden" op: "Cos" input: "split:1" input: "^guard" }
    node { name: "next" op: "NextIteration" input: "hidden" input: "weight" }
    node { name: "out" op: "Cos" input: "next" }
    """
    page = report(graph, *HIDE)
    go_to(page, "out")
    assert sorted(column(page)) == ["guard", "hidden", "next", "out", "split"]
    assert page.texts(".chip text") == ["weight"]
    assert page.texts(".edge text") == ["1"]
    assert sorted(page.each(".wire", "e => e.classList.contains('control')")) == [False] * 4 + [True]
    boxes = page.bounds(":is(.node, .chip) > rect:first-of-type")
    overlaps = [a for a in boxes for b in boxes if a < b and a[2] > b[0] + 1 and a[1] < b[3] and b[1] < a[3]]
    assert overlaps == []


def test_the_users_that_have_no_room_are_counted(report):
    users = "".join(f'node {{ name: "u{index}" op: "Sin" input: "hub" }}\n' for index in range(30))
    page = report('node { name: "x" op: "In" }\nnode { name: "hub" op: "Cos" input: "x" }\n' + users, *HIDE, width=2400)
    go_to(page, "hub")
    assert sorted(column(page)) == ["hub", "to u8 and 21 more", *(f"u{index}" for index in range(8)), "x"]


def test_a_removed_node_leaves_a_gap_on_the_other_side(report):
    page = report(chain("abcd", {"c": "Cos"}), chain("abd"), *HIDE)
    go_to(page, "op:cos")
    assert page.ringed() == [["Cos"], []]
    assert [column(page, 0), column(page, 1)] == [list("abcd"), list("abd")]


def test_a_graph_past_the_limit_of_pictures_is_drawn_too(report):
    module = calls({f"f{index}": "sine" for index in range(302)})
    page = report(module, module)
    go_to(page, "f301_out")
    assert page.ringed() == [["sine f301_out"]] * 2
    page.click("#details a", "f301")
    assert page.text("#notice") == "The neighbours of f301_out. Choose one to walk on."


def test_a_tall_instance_is_folded_until_all_of_it_can_be_read(report):
    ops = ["Exp", "Log", "Tan", "Abs", "Neg", "Erf", "Cos", "Relu", "Elu", "Sign", "Ceil", "Floor", "Rint"]
    steps = [f"old{index}" for index in range(len(ops))]
    before = chain(["x", *steps], dict(zip(steps, ops, strict=True)))
    after = chain(["x", "cast", steps[-1]], {"cast": "Cast", steps[-1]: "Fused"})
    page = report(before, after, "--layout", "side", address="#rewrite.0")
    assert page.text("#pictures [aria-current]") == "Neighbours"
    assert int(page.text("#zoom").rstrip("%")) >= 75
    folds = [f"{first}, {second} 2 ops removed" for first, second in zip(ops[:-1:2], ops[1::2], strict=True)]
    assert [sorted(words) for words in page.ringed()] == [sorted([*folds, "Rint old12"]), ["Cast cast", "Fused old12"]]
    page.click(".run .title", "Exp, Log")
    assert page.ringed()[0] == ["Exp old0"]
