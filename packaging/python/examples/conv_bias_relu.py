"""The remapper fuses each convolution with the bias and the activation after it."""

import os

# With oneDNN, which is on by default on recent CPUs, the fused op is called _MklNativeFusedConv2D.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

import tensorflow as tf

import tf_op_graph_vis


def two_layers(image: tf.Tensor) -> tf.Tensor:
    for scope, channels in [("first", 8), ("second", 4)]:
        with tf.name_scope(scope):
            kernel = tf.Variable(tf.ones([3, 3, image.shape[-1], channels]), name="kernel")
            bias = tf.Variable(tf.zeros([channels]), name="bias")
            image = tf.nn.relu(tf.nn.bias_add(tf.nn.conv2d(image, kernel, strides=1, padding="SAME"), bias))
    return image


print(tf_op_graph_vis.grappler_optimized_graph(two_layers, (1, 16, 16, 3), "conv_bias_relu.png", ["remapper"]))
