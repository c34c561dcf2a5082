"""Writes the quantised models here and `resnet.int8.onnx` among the samples. Needs onnx and onnxruntime."""

import lzma
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, quantize_dynamic, quantize_static
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.float16 import convert_float_to_float16

HERE = Path(__file__).parent
SAMPLES = HERE.parents[2] / "resources/samples"
random = np.random.default_rng(0)
IMAGE = random.normal(size=(1, 3, 32, 32)).astype("f")


class OneImage(CalibrationDataReader):
    def __init__(self):
        self.feeds = iter([{"image": IMAGE}])

    def get_next(self):
        return next(self.feeds, None)


def mlp() -> onnx.ModelProto:
    """Its rows are no multiple of a block, and its Gemm's weight is square and transposed."""
    shapes = {"table": (10, 40), "w_up": (40, 12), "w_mix": (12, 12), "b_mix": (12,), "w_down": (12, 4)}
    nodes = [
        helper.make_node("Gather", ["table", "tokens"], ["a"], "embed"),
        helper.make_node("MatMul", ["a", "w_up"], ["b"], "up"),
        helper.make_node("Gemm", ["b", "w_mix", "b_mix"], ["c"], "mix", transB=1),
        helper.make_node("MatMul", ["c", "w_down"], ["logits"], "down"),
    ]
    graph = helper.make_graph(
        nodes,
        "mlp",
        [helper.make_tensor_value_info("tokens", TensorProto.INT64, [3])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [3, 4])],
        [numpy_helper.from_array(random.normal(size=shape).astype("f"), name) for name, shape in shapes.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)


def quantised(quantise: Callable[..., None], model: onnx.ModelProto, *args, **options) -> onnx.ModelProto:
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, f"{folder}/in.onnx")
        quantise(f"{folder}/in.onnx", f"{folder}/out.onnx", *args, **options)
        return onnx.load(f"{folder}/out.onnx")


def save(name: str, model: onnx.ModelProto) -> None:
    (HERE / f"{name}.onnx.xz").write_bytes(lzma.compress(model.SerializeToString()))


resnet = onnx.load(SAMPLES / "resnet.before.onnx")
ends = ["/conv1/Conv", "/fc/Gemm"]
onnx.save(quantised(quantize_static, resnet, OneImage(), nodes_to_exclude=ends), SAMPLES / "resnet.int8.onnx")
save("resnet.channels", quantised(quantize_static, resnet, OneImage(), nodes_to_exclude=ends, per_channel=True))
save("resnet.operators", quantised(quantize_static, resnet, OneImage(), quant_format=QuantFormat.QOperator))

original = mlp()
save("mlp.float", original)
save("mlp.dynamic", quantised(quantize_dynamic, original, per_channel=True))
blocks = MatMulNBitsQuantizer(onnx.ModelProto.FromString(original.SerializeToString()), block_size=16)
blocks.process()
save("mlp.int4", blocks.model.model)
save("mlp.half", convert_float_to_float16(original, keep_io_types=True))
