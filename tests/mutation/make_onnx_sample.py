"""Writes ONNX's sample in tests/data/mutation/onnx: python make_onnx_sample.py FOLDER."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

onnx = import_module("onnx")
text_format = import_module("google.protobuf.text_format")
json_format = import_module("google.protobuf.json_format")

PROGRAM = """
<ir_version: 11, opset_import: ["" : 18, "my" : 2], producer_name: "p", producer_version: "1", domain: "d",
 model_version: 3, doc_string: "model", metadata_props: ["k" : "v"]>
net (float[batch,2] x, bool flag, int64 turns, seq(map(int64, float)) maps, optional(float) maybe,
     sparse_tensor(float[2]) thin, float fed) => (float[batch,2] y, z)
  <float fed = {0.5}, float[2] stored = {1, 2}, int8[2] small = {3, 4}, double wide = {5}, uint64 large = {6},
   string[2] words = {"a", "b"}, float[batch,2] clipped> {
  clipped = Clip(x, "", fed)
  bias = Constant <value_floats = [1.5, 2.5]> ()
  left, right = Split <axis = 1, num_outputs = 2> (clipped)
  called = my.act:exact <slope = 0.25, steep = 2> (left, bias)
  last, all = Loop <body = step (i, go, state) => (more, next, each) {
    more = Not(go)  next = Sub(state, right)  each = Cast <to = 10> (i) }> (turns, flag, called)
  y = If <then_branch = yes () => (kept) { kept = Div(last, stored) }, else_branch = no () => (last) {}> (flag)
  z = my.Custom <text = "t", texts = ["u", "v"], sizes = [7, 8], table = int64[2] {9, 10}>
    (all, small, wide, large, words, maps, maybe, thin)
}
<domain: "my", opset_import: ["" : 17], overload: "exact", doc_string: "function">
act <steep, slope: float = 0.125> (a, b) => (c) { t = LeakyRelu <alpha: float = @slope> (a)  c = Pow(t, b) }
"""

# What ONNX's textual syntax cannot say.
SPARSE = """
dims: 3 values { name: 'sparse' dims: 1 data_type: 1 float_data: 7 } indices { dims: 1 data_type: 7 int64_data: 1 }
"""
NODE = """
name: 'custom' doc_string: 'node' metadata_props { key: 'k' value: 'v' } input: 'sparse' input: 'packed'
attribute { name: 'kind' type: TYPE_PROTO doc_string: 'attribute' tp { opaque_type { domain: 'o' name: 'p' } } }
attribute { name: 'kinds' type: TYPE_PROTOS type_protos { tensor_type { elem_type: 6 } } }
attribute { name: 'tables' type: TENSORS tensors { data_type: 6 int32_data: 11 } }
attribute { name: 'bodies' type: GRAPHS graphs { name: 'extra' output { name: 'bias' } } }
attribute { name: 'hole' type: SPARSE_TENSOR sparse_tensor { %s } }
attribute { name: 'holes' type: SPARSE_TENSORS sparse_tensors { %s } }
device_configurations { configuration_id: 'pair' pipeline_stage: 1 sharding_spec {
  tensor_name: 'all' device: 1 index_to_device_group_map { key: 1 value: 2 }
  sharded_dim { axis: 1 simple_sharding { dim_value: 4 num_shards: 2 } } } }
""".replace("%s", SPARSE)
GRAPH = """
doc_string: 'graph' metadata_props { key: 'k' value: 'v' } sparse_initializer { %s }
initializer { name: 'packed' dims: 2 data_type: 22 raw_data: '!' doc_string: 'tensor' }
quantization_annotation { tensor_name: 'small' quant_parameter_tensor_names { key: 'SCALE_TENSOR' value: 'fed' } }
""".replace("%s", SPARSE)
MODEL = """
configuration { name: 'pair' num_devices: 2 device: 'a' device: 'b' }
training_info { algorithm { name: 'train' } update_binding { key: 'stored' value: 'y' } }
"""


def store_outside(tensor: Any, file: Path) -> None:
    file.write_bytes(onnx.numpy_helper.to_array(tensor).tobytes())
    tensor.ClearField("float_data")
    tensor.data_location = onnx.TensorProto.EXTERNAL
    for key, value in {"location": file.name, "offset": "0", "length": "8"}.items():
        tensor.external_data.add(key=key, value=value)


def write_sample(folder: Path) -> None:
    model = onnx.parser.parse_model(PROGRAM)
    for text, message in (NODE, model.graph.node[-1]), (GRAPH, model.graph), (MODEL, model):
        text_format.Merge(text, message)
    store_outside(model.graph.initializer[1], folder / "weights.data")
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    (folder / "model.textproto").write_text(text_format.MessageToString(model, as_one_line=True) + "\n")
    (folder / "model.json").write_text(json_format.MessageToJson(model, indent=None) + "\n")


if __name__ == "__main__":
    write_sample(Path(sys.argv[1]))
