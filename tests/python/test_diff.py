import gzip
import json
import os
import pickle
import shutil
import struct
import threading
from pathlib import Path

import pytest
from support import FUSION, FUSION_REPORT, ROOT, chain, failure_of, hlo, rewrites

import opdiff
from opdiff import Change, Counts, Node, NodeDiff, Rewrite, Total

TANH = hlo("y = f32[2,2] tanh(x)")
SINE = hlo("y = f32[2,2] sine(x)")
ELIDED = hlo("c = f32[2,2] constant({...})", "ROOT y = f32[2,2] add(x, c)")
RENAMED = hlo("z = f32[2,2] tanh(x)")


def test_the_result_holds_the_whole_report():
    result = opdiff.diff(*FUSION)
    assert result.verdict == "different"
    assert result.counts == Counts(same=6, changed=2, removed=4, added=0)
    assert result.rewrites == (Rewrite("Conv2D + BiasAdd + Relu → _FusedConv2D", 2, 6, Total(0, 0)),)
    assert sorted((node.before.name, node.status) for node in result.nodes) == [
        (f"{scope}/{name}", status)
        for scope in ("conv1", "conv2")
        for name, status in [("BiasAdd", "removed"), ("Conv2D", "removed"), ("Relu", "changed")]
    ]
    assert result.totals["nodes"] == Total(12, 8)
    assert result.ops["_FusedConv2D"] == Total(0, 2)
    assert result.ignored == {"names": 0, "order": 2, "metadata": 0, "operand-order": 0, "slot-order": 0}
    assert (result.uncompared, result.graph_changes, result.warnings) == (0, (), ())
    assert str(result) == result.text == FUSION_REPORT
    assert repr(result) == "<opdiff.Diff different: 2 changed, 4 removed, 0 added, 6 same>"
    assert "conv2/BiasAdd" in result.details()
    assert "| `Conv2D + BiasAdd + Relu → _FusedConv2D` |" in result.markdown()


def test_a_comment_names_the_labels_and_no_temporary_folder():
    assert "\n`old` → `new`\n" in opdiff.diff(TANH, SINE, labels=["old", "new"]).markdown()


def test_a_withheld_constant_never_reads_as_a_pass():
    result = opdiff.diff(ELIDED, ELIDED)
    assert (result.verdict, result.same, bool(result), result.warnings) == ("inconclusive", False, True, ())
    (withheld,) = result.withheld
    assert (withheld.what, withheld.count, withheld.before, withheld.after) == ("constant", 1, True, True)
    assert repr(result).startswith("<opdiff.Diff inconclusive: ")
    for report in (result.text, result.details(), result.markdown(), failure_of(ELIDED, ELIDED)):
        assert "inconclusive" in report
        assert withheld.advice in report
    assert failure_of(ELIDED, ELIDED).endswith("give require_constants=False.")


def test_a_withheld_constant_can_be_waived():
    opdiff.assert_same(ELIDED, ELIDED, ignore="constants")
    with pytest.warns(opdiff.OpdiffWarning) as caught:
        opdiff.assert_same(ELIDED, ELIDED, require_constants=False)
    assert "1 constant could not be compared" in str(caught[0].message)
    for default in (True, None):
        assert opdiff.diff(ELIDED, ELIDED, require_constants=default).verdict == "inconclusive"


def test_a_difference_outweighs_what_is_withheld():
    assert opdiff.diff(ELIDED, ELIDED.replace("add(", "subtract(")).verdict == "different"


def test_a_large_constant_says_how_it_differs():
    def table(*last):
        return hlo(f"c = f32[100] constant({{{', '.join(map(str, [*range(98), *last]))}}})")

    (tensor,) = opdiff.diff(table(1, 2), table(3.5, "nan")).tensors
    assert tensor == opdiff.TensorDiff("constant", "c", "f32[100]", 100, 2, 2.5, 1, 0, tensor.text)
    assert tensor.text in failure_of(table(1, 2), table(3.5, "nan"))


def test_a_quantised_model_tells_its_story():
    story = opdiff.diff(
        ROOT / "resources/samples/resnet.before.onnx", ROOT / "resources/samples/resnet.int8.onnx"
    ).quantisation
    assert story.bytes == opdiff.Total(11528, 3848)
    assert [layer.name for layer in story.layers if not layer.changed] == ["/conv1/Conv", "/fc/Gemm"]
    assert story.layers[0].after == opdiff.Precision("int8", "int8")
    assert (story.losses[0].weight, round(story.losses[0].relative_error, 5)) == ("onnx::Conv_119", 0.01397)
    assert opdiff.diff(ELIDED, ELIDED).quantisation is None


def test_a_changed_node_says_what_changed():
    (node,) = opdiff.diff(TANH, SINE).nodes
    change = Change("op", "", "tanh", "sine")
    assert node == NodeDiff(
        "changed", Node("main", "y", "tanh"), Node("main", "y", "sine"), (change,), "place", None, None, False
    )


def test_a_merged_duplicate_names_its_survivor():
    before = hlo("a = f32[2,2] tanh(x)", "b = f32[2,2] tanh(x)", "c = f32[2,2] subtract(a, b)")
    after = hlo("a = f32[2,2] tanh(x)", "c = f32[2,2] subtract(a, a)")
    survivor = Node("main", "a", "tanh")
    assert [node.merged_into for node in opdiff.diff(before, after).nodes if not node.after] == [survivor]
    assert [node.copy_of for node in opdiff.diff(after, before).nodes if not node.before] == [survivor]


def test_a_graphs_own_change_is_listed():
    before = hlo("ROOT a = f32[2,2] tanh(x)", "b = f32[2,2] sine(x)")
    after = hlo("a = f32[2,2] tanh(x)", "ROOT b = f32[2,2] sine(x)")
    assert opdiff.diff(before, after).graph_changes == (opdiff.GraphChange("attr", "root", "a", "b", ("main", "main")),)


@pytest.mark.parametrize(
    ("after", "options", "verdict"),
    [
        (TANH, {}, "identical"),
        (RENAMED, {}, "equivalent"),
        (RENAMED, {"strict": False, "match": None, "keep": []}, "equivalent"),
        (RENAMED, {"strict": True}, "different"),
        (RENAMED, {"keep": "names"}, "different"),
        (RENAMED, {"keep": ["order", "metadata"]}, "equivalent"),
        (RENAMED, {"match": "names"}, "different"),
        (RENAMED, {"match": "names", "pair": {"y": "z"}}, "equivalent"),
        (RENAMED, {"identity": True}, "different"),
        (TANH, {"unpair": {"y": "y"}}, "different"),
        (hlo('y = f32[2,2] tanh(x), frontend_attributes={a="1"}'), {}, "different"),
        (
            hlo('y = f32[2,2] tanh(x), frontend_attributes={a="1"}'),
            {"ignore": ["layout", "attr=front.{1,99}"]},
            "equivalent",
        ),
    ],
)
def test_options_decide_the_verdict(after, options, verdict):
    result = opdiff.diff(TANH, after, **options)
    assert result.verdict == verdict
    assert bool(result) == (not result.same) == (verdict == "different")


def test_two_modules_of_one_file():
    both = TANH.replace("HloModule m", "HloModule first") + SINE.replace("HloModule m", "HloModule second")
    both = both.replace("main", "train", 1)
    assert rewrites(opdiff.diff(both, both, before_module="train", after_module="main")) == {"tanh → sine": 1}


def test_wrong_options_are_explained():
    with pytest.raises(TypeError, match="'ignored' is not an option here. Did you mean 'ignore'"):
        opdiff.diff(TANH, TANH, ignored="layout")
    with pytest.raises(opdiff.OpdiffError, match="'layouts' is not one of layout, sharding"):
        opdiff.diff(TANH, TANH, ignore="layouts")
    with pytest.raises(ValueError, match="keep cannot be an empty string"):
        opdiff.diff(TANH, TANH, keep="")
    with pytest.raises(ValueError, match="one name for each graph"):
        opdiff.diff(TANH, TANH, labels="ab")


@pytest.mark.parametrize("name", ["-", "--json", "-g0", "diff", "a b'$c", os.fsdecode(b"\xff.pb")])
def test_any_file_name_is_a_file(name):
    shutil.copy(FUSION[0], name)
    assert opdiff.diff(name, FUSION[1]).text == FUSION_REPORT


def test_bytes_and_text_are_graphs():
    assert opdiff.diff(FUSION[0].read_bytes(), FUSION[1].read_text()).text == FUSION_REPORT


def test_a_pipe_is_read_once():
    os.mkfifo("pipe")
    threading.Thread(target=Path("pipe").write_bytes, args=[FUSION[0].read_bytes()], daemon=True).start()
    assert opdiff.diff("pipe", FUSION[1]).text == FUSION_REPORT


def test_what_is_no_graph_is_explained():
    with pytest.raises(TypeError, match="object of type int. Give a path"):
        opdiff.diff(3, TANH)
    with pytest.raises(TypeError, match=r"hlo has no graph until it is traced. Give tf.function\(f\).* or jax.jit"):
        opdiff.diff(hlo, TANH)
    with pytest.raises(ValueError, match="empty string"):
        opdiff.diff("", TANH)


@pytest.mark.parametrize("labels", [None, ["a", "b"]])
def test_a_missing_file_is_named(tmp_path, labels):
    with pytest.raises(opdiff.OpdiffError, match=f"^{tmp_path}/absent.pb: .*No such file"):
        opdiff.diff("absent.pb", TANH, labels=labels)


def test_errors_name_labels_and_leave_no_files(scratch):
    with pytest.raises(opdiff.OpdiffError, match=r"^new:4:\d+: "):
        opdiff.diff(TANH, hlo("y = = tanh(x)"), labels=["old", "new"])
    with pytest.raises(opdiff.OpdiffError, match="^text and bytes: cannot compare"):
        opdiff.diff(TANH, FUSION[0].read_bytes())
    assert list(scratch.iterdir()) == []


def test_a_warning_is_issued_once_at_the_callers_line():
    dangling = 'node { name: "a" op: "Neg" input: "absent" }\n'
    with pytest.warns(opdiff.OpdiffWarning) as caught:
        result = opdiff.diff(dangling, FUSION[0], labels=["broken", "whole"])
        result.details()
    assert [(str(warning.message), warning.filename) for warning in caught] == [(result.warnings[0], __file__)]
    assert result.warnings[0].endswith("node 'a' has the input 'absent', which names no node")


def test_a_result_owns_no_files_and_can_be_pickled(scratch):
    result = opdiff.diff(TANH, SINE)
    assert list(scratch.iterdir()) == []
    assert pickle.loads(pickle.dumps(result)).details() == result.details()


def test_a_result_survives_a_change_of_folder_but_never_reports_on_a_changed_file(monkeypatch):
    path = Path(shutil.copy(FUSION[0], "before")).absolute()
    result = opdiff.diff("before", FUSION[1])
    monkeypatch.chdir(ROOT)
    assert "conv2/BiasAdd" in result.details()
    path.write_bytes(FUSION[1].read_bytes())
    assert str(result) == FUSION_REPORT
    with pytest.raises(opdiff.OpdiffError, match="before: it has changed or gone"):
        result.details()


def test_a_result_never_reports_on_a_folder_whose_files_have_changed():
    Path("model/variables").mkdir(parents=True)
    Path("model/saved_model.pbtxt").write_text(f"meta_graphs {{ graph_def {{ {FUSION[0].read_text()} }} }}")
    Path("model/variables/notes").write_text("old")
    result = opdiff.diff("model", "model")
    Path("model/variables/notes").write_text("retrained")
    with pytest.raises(opdiff.OpdiffError, match="model: it has changed or gone"):
        result.details()


def web_model(folder, value, name="model.json", shard="weights.bin"):
    tensor = {"dtype": "DT_FLOAT", "tensorShape": {"dim": [{"size": "1"}]}}
    node = {"name": "w", "op": "Const", "attr": {"dtype": {"type": "DT_FLOAT"}, "value": {"tensor": tensor}}}
    manifest = [{"paths": [shard], "weights": [{"name": "w", "shape": [1], "dtype": "float32"}]}]
    text = json.dumps({"format": "graph-model", "modelTopology": {"node": [node]}, "weightsManifest": manifest})
    Path(folder, shard).parent.mkdir(parents=True, exist_ok=True)
    Path(folder, shard).write_bytes(struct.pack("<f", value))
    Path(folder, name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return Path(folder, name)


@pytest.mark.parametrize("labels", [None, ["old", "new"]])
@pytest.mark.parametrize(("name", "shard"), [("model.json", "weights.bin"), ("net.gz", "data/[0]")])
def test_weights_beside_a_file_are_read_under_any_label_and_must_not_change(labels, name, shard):
    first, second = web_model("first", 1, name, shard), web_model("second", 2, name, shard)
    result = opdiff.diff(first, second, labels=labels)
    assert result.verdict == "different"
    second.with_suffix(".png").write_text("no part of the model")
    assert result.details() == opdiff.diff(first, second).details()
    shutil.copy2(Path("first", shard), Path("second", shard))
    os.utime(Path("second", shard), (0, 0))
    with pytest.raises(opdiff.OpdiffError, match=f"second/{name}: it has changed or gone"):
        result.details()


@pytest.mark.parametrize("labels", [None, ["old", "new"]])
def test_compiler_options_beside_a_file_are_compared_under_any_label(labels):
    name = "module_0001.f.before_optimizations.txt"
    for run, options in (("first", ""), ("second", "xla_cpu_enable_fast_math: true\n")):
        Path(run).mkdir()
        Path(run, name).write_text(TANH)
        Path(run, "module_0001.f.debug_options").write_text(options)
    assert opdiff.diff(Path("first", name), Path("second", name), labels=labels).verdict == "different"


def test_a_file_that_needs_nothing_beside_it_bears_its_label():
    for name in ("a.hlo", "a.txt", "shard"):
        Path(name).write_text(ELIDED)
    assert "\n`old` → `new`\n" in opdiff.diff("a.hlo", "a.txt", labels=["old", "new"]).markdown()


@pytest.mark.parametrize(
    ("name", "companion"),
    [
        ("saved_model.pbtxt", "assets/words"),
        ("saved_model.pbtxt", "assets.extra/labels"),
        ("module_0001.f.before_optimizations.txt", "module_0001.debug_options"),
        ("module_0001.f.0003.p.after_a.before_b.txt", "module_0001.f.0003.p.after_a.before_b.patch-first"),
        ("module_0001.f.before_optimizations.txt", "module_0001.f.before_optimizations.hlo.pb"),
    ],
)
def test_a_companion_that_appears_later_is_a_change(name, companion):
    Path(name).write_text(TANH)
    result = opdiff.diff(name, name)
    Path(companion).parent.mkdir(exist_ok=True)
    Path(companion).write_text("new")
    with pytest.raises(opdiff.OpdiffError, match="it has changed or gone"):
        result.details()


def test_assert_same_passes_over_noise_only():
    opdiff.assert_same(TANH, RENAMED)
    with pytest.raises(AssertionError, match="the graphs are different"):
        opdiff.assert_same(TANH, RENAMED, keep="names")


def test_assert_same_fails_with_the_long_report():
    with pytest.raises(opdiff.GraphsDiffer) as failure:
        opdiff.assert_same(*FUSION)
    unchanged_ops = "  Const 4\n  Identity 1\n  Placeholder 1\n"
    assert str(failure.value) == "the graphs are " + opdiff.diff(*FUSION).details().replace(unchanged_ops, "")
    assert failure.value.diff.counts.removed == 4


def test_assert_same_keeps_a_large_failure_short():
    with pytest.raises(AssertionError) as failure:
        opdiff.assert_same(chain(["tanh", "abs"] * 100), chain(["sine", "abs"] * 100))
    lines = str(failure.value).splitlines()
    assert lines[0] == "the graphs are different: 100 changed, 0 removed, 0 added, 101 same"
    assert lines[-1].startswith("opdiff.diff(...).details() lists every node, in ")
    assert len(lines) < 10
