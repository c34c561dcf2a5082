"""What the frameworks' objects show and their files cannot, written into the graphs that the program compares.

`jax_function` and `tf_function` import their frameworks, so import them only once you hold one of their objects.
"""

INTERFACE = "interface."
"""Begins the attributes that `ignore="interface"` waives."""
CAPTURED_VALUES = "python.captured_values"
"""The attribute for values that could not be written as constants, which `ignore="constants"` waives."""
