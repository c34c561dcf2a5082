"""A report of a focus holds only what it draws."""

import base64
import re
import zlib

from inputs import chain, long_chain


def decoded(path):
    """The whole file, with its blocks unpacked."""
    return re.sub(
        r'(?<=type="application/zlib">)[^<]*',
        lambda block: zlib.decompress(base64.b64decode(block[0])).decode(),
        path.read_text(),
    )


def module(edit):
    """Everything further than one edge from `shown` says "secret" or 777, and most of it differs with `edit`."""
    return f"""HloModule m, frontend_attributes={{secret_setting="secret_{edit}"}}
secret_callee {{
  secret_in = f32[8] parameter(0)
  ROOT secret_out = f32[8] custom-call(secret_in), custom_call_target="secret_inner_{edit}"
}}
ENTRY main {{
  secret_x = f32[8] parameter(0)
  secret_k = f32[8] constant({{777{edit}, 1, 2, 3, 4, 5, 6, 7}})
  secret_0 = f32[8] custom-call(secret_x, secret_k), custom_call_target="secret_target_{edit}"
  secret_1 = f32[8] negate(secret_0), metadata={{op_name="secret_scope/neg" source_file="secret.py" source_line=3}}
  near = f32[8] add(secret_{edit}, secret_1)
  shown = f32[8] {["sine", "cosine"][edit]}(near)
  caller = f32[8] call(shown), to_apply=secret_callee
  secret_2 = f32[8] subtract(caller, secret_0)
  ROOT secret_3 = f32[8] custom-call(secret_2), custom_call_target="t", backend_config="secret_config_{edit}"
}}
"""


def leaks(path):
    return sorted(set(re.findall(r"secret\w*|777[01]|subtract|negate", decoded(path))))


def test_nothing_outside_the_picture_is_in_the_file(export):
    whole = leaks(export(module(0), module(1)))
    assert {"secret_setting", "secret_callee", "secret_target_1", "secret_scope", "7771", "negate"} <= set(whole)
    for inputs in ([module(0), module(1)], [module(0)]):
        for layout in ("side", "overlay"):
            assert leaks(export(*inputs, "--focus", "shown", "--radius", "1", "--layout", layout)) == []


def test_a_large_excerpt_names_only_its_own_nodes(export):
    pair = long_chain(9000), long_chain(9000, {"block5/n50": "Cos", "block700/n7000": "Cos"})
    text = decoded(export(*pair, "--focus", "block100/n1000", "--radius", "900"))
    assert "application/zlib" in text
    assert {int(number) for number in re.findall(r"/n(\d+)", text)} == set(range(100, 1901))
    assert "Cos" not in text


def test_a_drawn_node_does_not_tell_the_scope_or_line_of_its_caller(export):
    graph = """HloModule m
inner {
  p = f32[8] parameter(0)
  ROOT shown = f32[8] sine(p), metadata={op_name="mlp/sin"}
}
ENTRY main {
  x = f32[8] parameter(0)
  ROOT c = f32[8] call(x), to_apply=inner, metadata={op_name="secret_scope/f" source_file="secret.py" source_line=3}
}
"""
    assert leaks(export(graph)) == ["secret", "secret_scope"]
    assert leaks(export(graph, "--focus", "shown", "--radius", "1")) == []


def test_an_excerpt_has_no_summary_or_map(report):
    page = report(module(0), module(1), "--focus", "shown", "--radius", "1", "--view", "map", address="#summary")
    assert leaks(page.path) == []
    assert re.findall(r'<script id="([^"]*)"', page.path.read_text()) == ["picture-0", "index", "details-0"]
    assert page.texts("#views a") == []
    assert page.ringed() == [["sine shown"], ["cosine shown"]]


def test_colours_and_shapes_tell_nothing_of_the_rest(export):
    graph = chain(["a", "b", "near", "shown"]).replace('name: "a"', 'name: "a" device: "/job:secret/device:GPU:0"')
    assert leaks(export(graph, "--color-by", "device", "--focus", "shown", "--radius", "1")) == []
    graph = (
        module(0)
        .replace("secret_1 = f32[8]", "secret_1 = f32[7770]")
        .replace("secret_0 = f32[8]", "secret_0 = f32[7771]")
    )
    assert leaks(export(graph, "--edge-shapes", "--focus", "shown", "--radius", "1")) == []


def test_a_chip_has_the_device_of_the_node_that_it_shows(export):
    graph = """
    node { name: "in" op: "Placeholder" }
    node { name: "w" op: "Const" device: "/job:own" }
    node { name: "read" op: "Identity" input: "w" device: "/job:secret" }
    node { name: "shown" op: "Mul" input: "in" input: "read" }
    """
    path = export(graph, "--color-by", "device", "--focus", "shown")
    assert leaks(path) == []


def test_a_node_that_moved_does_not_name_a_graph_that_is_left_out(export):
    start = "ENTRY main {\n x = f32[8] parameter(0)\n"
    before = f"HloModule m\n{start} shown = f32[8] sine(x)\n ROOT t = f32[8] tanh(shown)\n}}\n"
    after = f"""HloModule m
secret_callee {{
  p = f32[8] parameter(0)
  shown = f32[8] sine(p)
  ROOT t = f32[8] tanh(shown)
}}
{start} ROOT f = f32[8] fusion(x), kind=kLoop, calls=secret_callee
}}
"""
    assert leaks(export(before, after, "--focus", "before:shown", "--radius", "1")) == []


def test_a_warning_may_name_a_node_so_it_is_only_counted(export):
    graph = long_chain(10) + 'node { name: "a" op: "Sin" input: "secret" }\n'
    text = decoded(export(graph, "--focus", "block0/n0"))
    assert "secret" not in text
    assert "gave 1 warning" in text


def test_an_excerpt_can_be_read_and_says_what_it_lacks(report):
    page = report(module(0), module(1), "--focus", "shown", "--radius", "1")
    assert page.text("#findings").startswith("excerpt: it holds only the nodes drawn here.")
    assert "1 ×|sine → cosine" in page.texts("#list .row")
    assert page.ringed() == [["sine shown"], ["cosine shown"]]
    page.click("#details a", "near")
    assert page.texts("#details .entry")[:3] == ["0|left out new edge", "1|left out", "shown cosine"]
    page.click(".fold")
    assert page.texts("#details > p") == ["These nodes are not in this report."]
    assert page.search("op:/./") == "3 matches"


def test_a_chip_holds_only_the_node_that_it_shows(export, report):
    graph = """
    node { name: "in" op: "Placeholder" }
    node { name: "w" op: "Const" attr { key: "value" value { tensor { dtype: DT_FLOAT float_val: 1 } } } }
    node { name: "secret_0" op: "Identity" input: "w" attr { key: "note" value { s: "secret_note" } } }
    node { name: "secret_1" op: "Identity" input: "secret_0" }
    node { name: "shown" op: "Mul" input: "in" input: "secret_1" }
    """
    for inputs in ([graph], [graph, graph.replace("Mul", "Add")]):
        assert leaks(export(*inputs, "--focus", "shown")) == []
    page = report(graph, "--focus", "shown", "--select", "w")
    assert page.text("#details h2") == "w"
    assert page.search("op:/./") == "3 matches"
