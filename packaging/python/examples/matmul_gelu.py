"""The remapper finds GELU among the small ops that spell it, and fuses it into the matrix product."""

import os

# On a CPU, only oneDNN has a kernel for this fusion.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")

import tensorflow as tf

import tf_op_graph_vis


def feed_forward(tokens: tf.Tensor) -> tf.Tensor:
    weights = tf.Variable(tf.ones([16, 64]), name="weights")
    bias = tf.Variable(tf.zeros([64]), name="bias")
    return tf.nn.gelu(tf.nn.bias_add(tf.matmul(tokens, weights), bias), approximate=True)


print(tf_op_graph_vis.grappler_optimized_graph(feed_forward, (8, 16), "matmul_gelu.png", ["remapper"]))
