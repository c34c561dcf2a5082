"""ONNX and TensorFlow Lite models, as their libraries hand them out."""

import io
from pathlib import Path

import numpy as np
import onnx
import onnx_ir
import pytest
from onnx import TensorProto, helper, numpy_helper

import opdiff
from opdiff import _onnx

WEIGHT_CHANGE = "1 of 1,024 elements changed"


def dense(activation="Relu", first_weight=0.0):
    weights = np.arange(1024, dtype=np.float32).reshape(32, 32)
    weights[0, 0] = first_weight
    nodes = [helper.make_node("MatMul", ["x", "w"], ["h"], "dense"), helper.make_node(activation, ["h"], ["y"], "act")]
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 32]) for name in "xy")
    hidden = helper.make_tensor_value_info("h", TensorProto.FLOAT, [1, 32])
    graph = helper.make_graph(nodes, "net", [x], [y], [numpy_helper.from_array(weights, "w")], value_info=[hidden])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)])


def saved_externally(model, folder, name="model.onnx"):
    Path(folder).mkdir()
    onnx.save(model, f"{folder}/{name}", save_as_external_data=True, location="weights[0].bin")
    return Path(folder, name)


def test_two_protos_are_compared():
    result = opdiff.diff(dense("Relu"), dense("Tanh"))
    assert [rewrite.title for rewrite in result.rewrites] == ["Relu → Tanh"]
    opdiff.assert_same(dense(), io.BytesIO(dense().SerializeToString()))


@pytest.mark.parametrize("name", ["model.onnx", "model.textproto", "model.json"])
def test_a_label_keeps_a_file_with_its_external_data(name):
    files = saved_externally(dense(), "a", name), saved_externally(dense(first_weight=5), "b", name)
    assert WEIGHT_CHANGE in str(opdiff.diff(*files, labels=["old", "new"]))


def test_external_data_that_changes_later_is_noticed():
    result = opdiff.diff(saved_externally(dense(), "a"), dense("Tanh"))
    Path("a/weights[0].bin").write_bytes(b"")
    with pytest.raises(opdiff.OpdiffError, match="it has changed or gone"):
        result.details()


def test_an_ir_model_brings_its_external_data():
    before = onnx_ir.load(saved_externally(dense(), "a"))
    after = onnx_ir.load(saved_externally(dense(first_weight=5), "b"))
    assert WEIGHT_CHANGE in str(opdiff.diff(before, after))
    opdiff.assert_same(before, dense())


@pytest.mark.filterwarnings("ignore::opdiff.OpdiffWarning")
def test_data_outside_the_folder_of_an_ir_model_is_not_read():
    saved_externally(dense(first_weight=5), "a")
    linked = saved_externally(dense(), "b")
    Path("b/weights[0].bin").unlink()
    Path("b/weights[0].bin").symlink_to("../a/weights[0].bin")
    assert opdiff.diff(onnx_ir.load(linked), dense()).verdict == "inconclusive"


@pytest.mark.filterwarnings("ignore::opdiff.OpdiffWarning")
def test_a_proto_whose_data_was_not_loaded_is_inconclusive():
    files = saved_externally(dense(), "a"), saved_externally(dense(first_weight=5), "b")
    assert opdiff.diff(*(onnx.load(file, load_external_data=False) for file in files)).verdict == "inconclusive"


def test_a_proto_too_large_for_protobuf_keeps_its_weights(monkeypatch):
    whole = dense().SerializeToString()
    monkeypatch.setattr(_onnx, "_MOST_INLINE_BYTES", 100)
    before = dense()
    content, beside = _onnx.files_of_proto(before)
    assert len(content) < 1024
    assert [len(data) for data in beside.values()] == [4096]
    assert WEIGHT_CHANGE in str(opdiff.diff(before, dense(first_weight=5), labels=["old", "new"]))
    opdiff.assert_same(before, whole)
    assert before.SerializeToString() == whole


def test_a_graph_without_its_model_is_refused():
    with pytest.raises(TypeError, match=r"onnx.helper.make_model\(graph\)"):
        opdiff.diff(dense().graph, dense())


def test_pytorch_exports_are_compared():
    torch = pytest.importorskip("torch")
    linear = torch.nn.Linear(32, 32)
    models = [torch.nn.Sequential(linear, activation).eval() for activation in (torch.nn.ReLU(), torch.nn.Tanh())]
    before, after = (torch.onnx.export(model, (torch.ones(1, 32),), dynamo=True) for model in models)
    assert "Relu → Tanh" in [rewrite.title for rewrite in opdiff.diff(before, after).rewrites]
    before.save("before.onnx", external_data=True)
    opdiff.assert_same(before, "before.onnx")
    with pytest.raises(TypeError, match=r"torch\.onnx\.export"):
        opdiff.diff(models[0], after)


def test_the_bytes_of_a_tensorflow_lite_converter_are_compared():
    tf = pytest.importorskip("tensorflow")

    def converter(activation):
        function = tf.function(lambda x: activation(x)).get_concrete_function(tf.TensorSpec([1, 4]))
        return tf.lite.TFLiteConverter.from_concrete_functions([function], tf.Module())

    before, after = converter(tf.tanh).convert(), converter(tf.sigmoid).convert()
    assert [rewrite.title for rewrite in opdiff.diff(before, after).rewrites] == ["TANH → LOGISTIC"]
    with pytest.raises(TypeError, match=r"convert\(\) returns"):
        opdiff.diff(converter(tf.tanh), after)
    with pytest.raises(opdiff.OpdiffError, match="cannot compare ONNX with TensorFlow Lite"):
        opdiff.diff(dense(), after)
