"""Traced functions and variables for the tests of live TensorFlow objects."""

import tensorflow as tf

import opdiff

SPEC = tf.TensorSpec([2])


def traced(function, *specs, **keywords):
    return tf.function(function, autograph=False).get_concrete_function(*(specs or [SPEC]), **keywords)


def diff(before, after, **options):
    return opdiff.diff(traced(before), traced(after), **options)


def variables(*names):
    """They hold equal values, so only which is which tells them apart."""
    return [tf.Variable([1.0, 2.0], name=name) for name in names]


class Model(tf.Module):
    def __init__(self):
        self.scale, self.shift = variables(None, None)
