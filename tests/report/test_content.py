import re

from inputs import FUSION, calls, chain, long_chain


def test_the_header_and_legend_tell_what_happened(report):
    page = report(*FUSION)
    assert page.text("#heading") == "Different: 2 changed, 4 removed|fusion.before.pbtxt → fusion.after.pbtxt"
    assert page.texts("#findings span") == [
        "totals: nodes 12 → 8 (−4)",
        "ops: BiasAdd −2, Conv2D −2, Relu −2, _FusedConv2D +2",
        "ignored: order 2",
    ]
    assert page.texts("#findings b") == ["totals:", "ops:", "ignored:"]
    assert page.texts("#list .row") == ["2 ×|Conv2D + BiasAdd + Relu → _FusedConv2D"]
    assert page.texts("#legend text:last-child") == ["2 changed, before", "after", "4 removed", "0 added", "6 same"]


def test_details_set_the_sides_beside_each_other(report):
    page = report(*FUSION)
    page.click_at(page.place_of("conv1/Relu", pane=1))
    assert page.texts("#details > p") == ["Changed · matched by name · in main"]
    assert page.text("#details > .table").startswith("Before|After|op|Relu|_FusedConv2D|type|f32|TArgs|—|[f32]|")
    assert page.texts("#details h3") == ["Inputs, after", "Users, after", "Part of", "Made from", "Origin"]
    assert page.texts("#details .entry")[:4] == [
        "0|image Placeholder new edge",
        "1|conv1/kernel Const new edge",
        "2|conv1/bias Const new edge",
        "conv2/Relu _FusedConv2D new edge",
    ]
    page.click("#details a", "conv1/BiasAdd")
    assert page.ringed() == [["BiasAdd conv1/BiasAdd"], []]


def test_the_part_of_a_value_that_differs_is_marked(report):
    module = calls({"f": "sine"})
    page = report(module, module.replace("[8]", "[16]"), "--select", "f_out")
    assert page.texts("#details mark")[:2] == ["8", "16"]
    assert "source|model.py:7" in page.texts("#details .entry")


def test_a_json_value_is_a_tree(report):
    module = 'HloModule m\nENTRY main {\n  ROOT c = f32[] custom-call(), backend_config={"gemm":{"tile":16,"k":1}}\n}\n'
    page = report(module, module.replace("16", "32"), "--select", "c")
    assert "backend_config|gemm|k|1|tile|16|32" in page.text("#details > .table")


def test_a_long_value_keeps_its_difference_and_counts_the_rest(report):
    node = 'node {{ name: "n" op: "Op" device: "{0} {1} {0}" }}\n'
    page = report(node.format("a" * 400, "old"), node.format("a" * 400, "new"), "--select", "n")
    assert page.texts("#details mark") == ["old", "new"]
    assert page.texts("#details .differs")[0].count(" … 281 bytes … ") == 2


def test_no_line_with_a_minus_is_green(report):
    node = 'node {{ name: "n" op: "Op" device: "{}" }}\n'
    page = report(
        node.format("/job:localhost/device:CPU:0"), node.format("/job:localhost/device:GPU:0"), "--select", "n"
    )
    assert page.texts("#details .differs") == ["before/job:localhost/device:CPU:0", "after/job:localhost/device:GPU:0"]
    page = report(node.format("/job:localhost/device:CPU:0"), node.format(""), "--select", "n")
    assert page.each(".differs", "e => getComputedStyle(e).backgroundColor") == ["rgb(208, 213, 219)"]


def test_a_fold_says_what_it_holds(report):
    page = report(long_chain(40), long_chain(40, {"block0/n0": "Cos"}), "--view", "changes")
    page.click(".fold")
    assert page.text("#details .table") == "nodes|38|changes|0"
    assert page.texts("#details .entry")[:9] == ["38 ×|Sin"] + [f"block0/n{index} Sin" for index in range(2, 10)]
    page.press("Enter")
    assert page.ringed() == [["Sin block0/n2"], ["Sin block0/n2"]]


def test_a_change_to_the_module_itself_is_listed(report):
    page = report(
        calls({"f": "sine"}, ", num_partitions=2"), calls({"f": "sine"}, ", num_partitions=4"), address="#changes"
    )
    assert page.texts("#list .row") == ["~|num_partitions|a property of main"]
    assert page.text("#details > .table") == "Before|After|num_partitions|2|4"


def test_pairs_without_changes_say_why(report):
    page = report(calls({"f": "sine"}), calls({"g": "sine"}))
    assert page.text("#verdict") == "Equivalent: only ignored differences"
    assert page.texts("#stepper") == []
    page = report(FUSION[0], calls({"f": "sine"}))
    assert page.text("#verdict") == "Not compared: TensorFlow against HLO"
    page.click_at(page.place_of("call_f", pane=1))
    assert page.ringed() == [[], ["call call_f"]]


def test_an_inconclusive_verdict_does_not_look_like_a_pass(report):
    module = "HloModule m\nENTRY main {\n  ROOT k = f32[64] constant({...})\n}\n"
    ground = "e => getComputedStyle(e).backgroundColor"
    page = report(module, module, "--no-require-constants")
    assert page.text("#verdict") == "Identical, but 1 constant could not be compared"
    passed = page.each("header", ground)
    page = report(module, module)
    assert page.text("#verdict") == "Inconclusive: no difference was found, but 1 constant could not be compared"
    assert page.text("#withheld").startswith("Withheld: 1 constant in both inputs: ")
    assert page.text("header").count("1 constant in both inputs") == 1
    assert page.texts("#legend text:last-child")[0] == "inconclusive"
    assert page.each("header", ground) != passed


def test_values_that_differ_are_listed(report):
    def module(last):
        return f"HloModule m\nENTRY main {{\n  ROOT k = f32[100] constant({{{'1, 2, 3, ' * 33}{last}}})\n}}\n"

    page = report(module(1), module("nan"))
    assert page.texts("#details .entry")[0] == "k f32[100]|1 of 100 elements changed; 1 new NaN"
    page.click("#details a", "k")
    assert "1 of 100 elements changed; 1 new NaN" in page.text("#details > .table")


def test_a_readers_warning_is_shown(report):
    page = report('node { name: "a" op: "Sin" input: "gone" }\n')
    assert re.fullmatch("Warning: .*gone.*", page.text("#warnings"))


def test_names_stay_text(report):
    names = ["</script><i id=z>", "<!--<script>", '"><img src=x>', "&amp;{{script}}", "</text><z/>"]
    page = report(chain(names), chain(names, dict.fromkeys(names, "<z>")))
    for name in names:
        page.press("n")
        assert page.text("#details h2") == name
        assert page.ringed() == [[f"Sin {name}"], [f"<z> {name}"]]
    assert page.search("<z>") == "5 matches"
    assert page.each("z, #z, img", "e => e.outerHTML") == []


def test_the_policy_lets_no_other_script_run(report):
    page = report(*FUSION)
    page.browser.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))")
    assert page.browser.evaluate("typeof ran") == "undefined"
    assert page.each("meta[http-equiv]", "e => e.content")[0].startswith("default-src 'none'; base-uri 'none';")
    page.browser.events.clear()


def test_the_same_inputs_give_the_same_bytes(export):
    pair = long_chain(900), long_chain(900, {"block5/n50": "Cos"})
    assert export(*pair).read_bytes() == export(*pair, name="again.html").read_bytes()
