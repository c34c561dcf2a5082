from inputs import FUSION, calls, long_chain, tangle

BEFORE = calls({"first": "sine", "second": "sqrt", "third": "abs"})
AFTER = calls({"first": "cosine", "second": "sqrt", "third": "abs", "fourth": "floor"})


def test_keys_step_through_every_change_and_wrap(report):
    page = report(*FUSION)
    seen = []
    for _ in range(7):
        page.press("n")
        seen.append(page.text("#details h2"))
    assert seen == [f"conv{layer}/{op}" for layer in "12" for op in ("Conv2D", "BiasAdd", "Relu")] + ["conv1/Conv2D"]
    page.press("p")
    assert page.text("#position") == "6 of 6"
    assert page.texts("#list [aria-current]") == ["conv2/Relu"]


def test_a_rewrite_leads_to_its_instance_in_another_graph(report):
    page = report(BEFORE, AFTER, "--view", "all")
    page.click("#list .row span", "sine → cosine")
    assert page.text("#graph") == "first · 2 nodes, 1 change"
    assert page.ringed() == [["sine first_out"], ["cosine first_out"]]


def test_shift_steps_by_rewrite(report):
    page = report(long_chain(9), long_chain(9, {"block0/n1": "Cos", "block0/n4": "Cos", "block0/n7": "Tan"}))
    seen = []
    for key in "NNNP":
        page.press(key, "Shift")
        seen.append(page.text("#details h2"))
    assert seen == ["block0/n1", "block0/n7", "block0/n1", "block0/n7"]


def test_the_address_leads_back_to_the_selection(report):
    page = report(BEFORE, AFTER, "--view", "all")
    page.click("#list .row span", "sine → cosine")
    page = report(BEFORE, AFTER, "--view", "all", address=page.address())
    assert page.ringed() == [["sine first_out"], ["cosine first_out"]]


def test_the_list_of_graphs_has_the_changed_ones_first(report):
    page = report(BEFORE, AFTER)
    page.click("#tabs button", "Graphs")
    assert page.text("#list p") == "5 graphs, 3 changed"
    assert page.texts("#list .row") == [
        "~|main|6 nodes, 2 changes",
        "~|first|2 nodes, 1 change",
        "+|fourth|added, 2 nodes",
        "second|2 nodes",
        "third|2 nodes",
    ]
    page.click("#list .row span", "fourth")
    assert page.texts(".caption") == ["Before|a|has no such graph", "After|b|fourth · 2 nodes"]


def test_a_caller_leads_to_its_callee_and_back(report):
    page = report(BEFORE, "--select", "call_second")
    page.click("#details a", "second")
    assert page.text("#graph") == "second · 2 nodes"
    page.press("u")
    assert page.ringed() == [["call call_second"]]
    page.click_at(page.place_of("call_third"), count=2)
    assert page.text("#graph") == "third · 2 nodes"
    page.back()
    assert page.ringed() == [["call call_third"]]


def test_flags_choose_where_it_opens(report):
    assert report(BEFORE, AFTER, "--graph", "third").text("#graph") == "third · 2 nodes"
    page = report(*FUSION, "--focus", "image", "--radius", "0")
    assert page.texts("#pictures a") == []
    assert page.text("#notice") == "11 nodes are in 1 fold. This report tells nothing more of them."


def test_search_counts_and_steps_across_graphs(report):
    page = report(BEFORE, AFTER, "--view", "all")
    assert page.search("_OUT") == "4 matches"
    assert page.texts("#list .row")[:2] == ["~|first_out|cosine in first", "+|fourth_out|floor in fourth"]
    page.press("Enter")
    page.press("Enter")
    assert page.ringed() == [[], ["floor fourth_out"]]
    for query, status in {
        "op:=sine": "1 match",
        "status:added -op:call": "2 matches",
        "/^(x|y)$/": "2 matches",
        "graph:third": "2 matches",
        "nothing": "0 matches",
        "status:odd": "A status is same, changed, removed or added.",
        "attr:padding": "A report cannot search by attr; opdiff's window can.",
    }.items():
        assert page.search(query) == status


TRACED = """HloModule m
FileNames
1 "/src/model.py"
FunctionNames
1 "f"
FileLocations
1 {file_name_id=1 function_name_id=1 line=28 column=2}
2 {file_name_id=1 function_name_id=1 line=11 column=2}
StackFrames
1 {file_location_id=1 parent_frame_id=0}
2 {file_location_id=2 parent_frame_id=1}

ENTRY main {
  x = f32[8] parameter(0)
  loop-sine.12 = f32[8] sine(x), metadata={op_name="jit(f)/jvp(mlp)/sin" stack_frame_id=2}
  loop-sine.1 = f32[8] cosine(loop-sine.12), metadata={op_name="jit(f)/transpose(jvp(mlp))/cos" stack_frame_id=2}
  ROOT y = f32[8] negate(loop-sine.1), metadata={op_name="jit(f)/neg" stack_frame_id=1}
}
"""


def found(page, query):
    page.search(query)
    return [row.split("|")[0] for row in page.texts("#list .row")]


def test_search_takes_source_lines_op_names_and_kernels(report):
    page = report(TRACED)
    helper = ["loop-sine.12", "loop-sine.1"]
    for query, names in {
        "model.py:11": helper,
        "./src/model.py:11:2": helper,
        "model.py:28": [*helper, "y"],
        "model.py:28 -model.py:11": ["y"],
        "model.py:2": [],
        "odel.py:28": [],
        "mlp/cos": ["loop-sine.1"],
        "jit(f)/jvp(mlp)/sin:": ["loop-sine.12"],
        "f/mlp": helper,
        "loop_sine_1": helper[::-1],
    }.items():
        assert found(page, query) == names, query


def test_an_excerpt_finds_a_node_only_by_its_own_line(report):
    page = report(TRACED, "--focus", "x", "--radius", "1")
    assert found(page, "model.py:11") == ["loop-sine.12"]
    assert found(page, "mlp/sin") == ["loop-sine.12"]
    assert found(page, "model.py:28") == []


def test_a_long_list_counts_what_it_has_not_shown(report):
    page = report(long_chain(450))
    assert page.search("block") == "450 matches"
    page.click("#list .more", "250 more")
    assert len(page.texts("#list .row")) == 400
    assert page.texts("#list .more") == ["50 more"]
    page.search("block")
    page.press("Enter", "Shift")
    assert page.texts("#list .more") == ["439 earlier"]
    assert page.texts("#list [aria-current]") == ["block44/n449|Sin in main"]


def test_a_folded_node_is_shown_among_all(report):
    page = report(long_chain(400), long_chain(400, {"block20/n200": "Cos"}), address="#changes")
    assert page.text("#pictures [aria-current]") == "Changes"
    page.search("block3/n33")
    page.press("Enter")
    assert page.text("#pictures [aria-current]") == "All"
    assert page.ringed() == [["Sin block3/n33"]] * 2


def test_a_graph_too_tangled_to_draw_in_full_shows_a_folded_node_among_its_neighbours(report):
    page = report(tangle(6000), tangle(6000, {"n3000": "Mul"}), address="#changes")
    page.search("n5000")
    page.press("Enter")
    assert page.texts("#pictures .button") == ["Changes", "Neighbours"]
    assert page.ringed() == [["Add n5000"]] * 2


def test_back_retraces_each_step_with_its_camera(report):
    page = report(BEFORE, AFTER, "--view", "all")
    page.press("n")
    page.press("ArrowDown")
    first = page.text("#details h2"), page.bounds(".ring")
    page.click("#details a", "y")
    page.click("#list .row span", "sine → cosine")
    assert page.text("#details h2") == "first_out"
    page.back()
    assert page.text("#details h2") == "y"
    page.back()
    assert (page.text("#details h2"), page.bounds(".ring")) == first
    page.back()
    assert page.ringed() == [[], []]


def test_a_link_opens_in_a_new_tab(report):
    page = report(BEFORE, "--select", "call_second")
    here = page.address()
    address = page.open_in_tab(page.centre("#details a", "call_third"))
    assert page.address() == here
    page = report(BEFORE, "--select", "call_second", address=address)
    assert page.ringed() == [["call call_third"]]


def test_whatever_leads_somewhere_is_a_link(report):
    page = report(*FUSION, "--select", "conv1/Relu")
    addresses = page.each("#list .row", "e => e.getAttribute('href')")
    assert addresses == ["#rewrite.0", "#rewrite.0.0", "#rewrite.0.1"]
    assert report(*FUSION, address="#rewrite.0.1").text("#details h2") == "conv2/Relu"


def test_an_address_that_means_nothing_opens_the_first_screen(report):
    for address in ("#9.0", "#node.999", "#rewrite.7", "#0.near3", "#%"):
        assert report(*FUSION, address=address).address() == "#0.0"


SHARED = """HloModule m
inner {
  p = f32[8] parameter(0)
  ROOT deep = f32[8] sine(p)
}
outer {
  q = f32[8] parameter(0)
  left = f32[8] call(q), to_apply=inner
  ROOT right = f32[8] call(left), to_apply=inner
}
ENTRY main {
  x = f32[8] parameter(0)
  one = f32[8] call(x), to_apply=outer
  ROOT two = f32[8] call(one), to_apply=outer
}
"""


def test_up_returns_to_the_callers_that_were_entered(report):
    page = report(SHARED, "--select", "two")
    page.click("#details a", "outer")
    page.click_at(page.place_of("right"), count=2)
    page.click_at(page.place_of("deep"))
    page = report(SHARED, "--select", "two", address=page.address())
    page.press("u")
    assert page.ringed() == [["call right"]]
    page.click("#up")
    assert page.ringed() == [["call two"]]
    assert page.texts("#up") == []


def test_up_from_a_graph_that_was_not_entered_takes_its_first_caller(report):
    page = report(SHARED, "--graph", "inner")
    page.press("u")
    assert page.ringed() == [["call left"]]


def test_a_rewrite_rings_all_of_an_instance_and_n_takes_the_next(report):
    page = report(*FUSION, height=480)
    page.click("#list .row span", "Conv2D")
    for layer in (1, 2, 1):
        before, after = page.ringed()
        assert sorted(before) == [f"{op} conv{layer}/{op}" for op in ("BiasAdd", "Conv2D", "Relu")]
        assert after == [f"_FusedConv2D conv{layer}/Relu"]
        assert page.text("#position") == f"instance {layer} of 2"
        page.press("n")


def test_a_second_click_on_a_rewrite_goes_to_it_again(report):
    page = report(BEFORE, AFTER, "--view", "all")
    page.click("#list .row span", "sine → cosine")
    page.press("u")
    page.click("#list .row span", "sine → cosine")
    assert page.ringed() == [["sine first_out"], ["cosine first_out"]]
    assert page.texts("#list .nested .row") == ["first_out|in first"]
    page.click("#list .toggle[aria-expanded=true]")
    assert page.texts("#list .nested .row") == []
