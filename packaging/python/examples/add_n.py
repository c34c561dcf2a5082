"""The arithmetic optimiser turns a chain of additions into one AddN."""

import tensorflow as tf

import tf_op_graph_vis


def sum_of_waves(x: tf.Tensor) -> tf.Tensor:
    # Grappler leaves the output's own node alone, so the sum is not the last op.
    return tf.abs(tf.sin(x) + tf.cos(x) + tf.tanh(x) + tf.atan(x))


# The AddN has a new name, so the identity check would not pair it with the sum that it replaces.
print(tf_op_graph_vis.grappler_optimized_graph(sum_of_waves, (4, 4), "add_n.png", ["arithmetic"], identity=False))
