"""Writes other weights for ../models/two_layers: a 1.5 and a NaN in each kernel. Needs TensorFlow 2.19."""

from pathlib import Path
from typing import Any

import tensorflow

HERE = Path(__file__).parent


def main() -> None:
    tf: Any = tensorflow
    reader = tf.train.load_checkpoint(str(HERE / "../models/two_layers/variables/variables"))
    shapes = reader.get_variable_to_shape_map()
    values = {key: reader.get_tensor(key) for key in sorted(shapes)}
    for key, value in values.items():
        if shapes[key] == [1, 1, 2, 2]:
            value[0, 0, 0] = [1.5, float("nan")]
    tf.raw_ops.SaveV2(
        prefix=str(HERE / "variables"),
        tensor_names=list(values),
        shape_and_slices=[""] * len(values),
        tensors=list(values.values()),
    )


if __name__ == "__main__":
    main()
