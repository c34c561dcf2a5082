"""The dependency optimiser removes a barrier, and keeps its order with direct control edges, which are dashed."""

import tensorflow as tf

import tf_op_graph_vis


def counted_step(x: tf.Tensor) -> tf.Tensor:
    steps = tf.Variable(0, name="steps")
    count = steps.assign_add(1, read_value=False, name="count")
    squared = tf.square(x, name="squared")
    with tf.control_dependencies([count, squared]):
        ready = tf.no_op("ready")
    with tf.control_dependencies([ready]):
        return tf.reduce_sum(squared, name="loss")


# The identity check does not look at edges.
print(tf_op_graph_vis.grappler_optimized_graph(counted_step, (4,), "control_edges.png", ["dependency"], identity=False))
