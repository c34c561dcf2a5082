"""A transformer's training step as a list of ops: the forward pass, its gradients and an Adam update.

It has what makes real graphs hard: repeated layers, residual connections, long edges from the forward pass to the
gradients, and constants that every layer uses. Ops have their HLO names, and there is one sequence and one head.
"""

from collections.abc import Iterator
from typing import NamedTuple

Shape = tuple[int, ...]
TOKENS, WIDTH, HIDDEN = 6, 8, 16


class Op(NamedTuple):
    kind: str
    shape: Shape
    # Indices of earlier ops.
    inputs: tuple[int, ...]
    scope: str
    # For a constant.
    value: float = 0


class Step:
    """Its methods add ops and return the index of the last."""

    def __init__(self) -> None:
        self.ops: list[Op] = []
        self.scope = ""
        self.weights: list[int] = []
        self._constants: dict[tuple[float, Shape], int] = {}

    def add(self, kind: str, *inputs: int, shape: Shape | None = None, value: float = 0) -> int:
        self.ops.append(Op(kind, self.shape(inputs[0]) if shape is None else shape, inputs, self.scope, value))
        return len(self.ops) - 1

    def shape(self, op: int) -> Shape:
        return self.ops[op].shape

    def constant(self, value: float, shape: Shape) -> int:
        """Equal constants are shared, as JAX shares them."""
        if (value, shape) not in self._constants:
            self._constants[value, shape] = (
                self.add("broadcast", self.constant(value, ()), shape=shape)
                if shape
                else self.add("constant", shape=(), value=value)
            )
        return self._constants[value, shape]

    def with_number(self, kind: str, x: int, number: float) -> int:
        return self.add(kind, x, self.constant(number, self.shape(x)))

    def dot(self, a: int, b: int) -> int:
        return self.add("dot", a, b, shape=(self.shape(a)[0], self.shape(b)[1]))

    def transpose(self, x: int) -> int:
        return self.add("transpose", x, shape=self.shape(x)[::-1])

    def row_sums(self, x: int) -> int:
        return self.add("reduce", x, self.constant(0, ()), shape=self.shape(x)[:1])

    def by_row(self, kind: str, x: int, column: int) -> int:
        return self.add(kind, x, self.add("broadcast", column, shape=self.shape(x)))

    def dense(self, x: int, width: int) -> int:
        self.weights.append(self.add("parameter", shape=(self.shape(x)[1], width)))
        return self.dot(x, self.weights[-1])


def normalise(step: Step, x: int) -> int:
    centred = step.by_row("subtract", x, step.with_number("multiply", step.row_sums(x), 1 / WIDTH))
    variance = step.with_number("multiply", step.row_sums(step.add("multiply", centred, centred)), 1 / WIDTH)
    return step.by_row("multiply", centred, step.add("rsqrt", step.with_number("add", variance, 1e-5)))


def attention(step: Step, x: int) -> int:
    query, key, value = (step.dense(x, WIDTH) for _ in range(3))
    scores = step.add("exponential", step.with_number("multiply", step.dot(query, step.transpose(key)), WIDTH**-0.5))
    return step.dense(step.dot(step.by_row("divide", scores, step.row_sums(scores)), value), WIDTH)


def gelu(step: Step, x: int) -> int:
    cube = step.add("multiply", step.add("multiply", x, x), x)
    inner = step.with_number("multiply", step.add("add", x, step.with_number("multiply", cube, 0.044715)), 0.797885)
    return step.add(
        "multiply", x, step.with_number("multiply", step.with_number("add", step.add("tanh", inner), 1), 0.5)
    )


def silu(step: Step, x: int) -> int:
    return step.add("multiply", x, step.add("logistic", x))


def input_gradient(step: Step, index: int, operand: int, gradient: int) -> int:
    """What the gradient of op `index` contributes to that of one of its operands."""
    kind, _, inputs, _, _ = step.ops[index]
    other = inputs[-1 - operand]
    match kind, operand:
        case ("add", _) | ("subtract", 0):
            return gradient
        case "subtract", 1:
            return step.add("negate", gradient)
        case ("multiply", _) | ("divide", 0):
            return step.add(kind, gradient, other)
        case "divide", 1:
            return step.add("negate", step.add("divide", step.add("multiply", gradient, index), inputs[1]))
        case "dot", 0:
            return step.dot(gradient, step.transpose(other))
        case "dot", 1:
            return step.dot(step.transpose(other), gradient)
        case "transpose", _:
            return step.transpose(gradient)
        case "reduce", _:
            return step.add("broadcast", gradient, shape=step.shape(inputs[0]))
        case "broadcast", _:
            return step.row_sums(gradient)
    return step.add("multiply", gradient, derivative(step, kind, index))


def derivative(step: Step, kind: str, result: int) -> int:
    """Of an elementwise function, in terms of its result."""
    if kind == "exponential":
        return result
    square = step.add("multiply", result, result)
    match kind:
        case "tanh":
            return step.add("subtract", step.constant(1, step.shape(result)), square)
        case "logistic":
            return step.add("subtract", result, square)
        case "rsqrt":
            return step.with_number("multiply", step.add("multiply", square, result), -0.5)
    raise ValueError(f"no derivative of {kind}")


def backward(step: Step, output: int, output_gradient: int) -> dict[int, int]:
    """Returns the gradient of each op that depends on a weight."""
    trained = set(step.weights)
    for index, op in enumerate(step.ops):
        if not trained.isdisjoint(op.inputs):
            trained.add(index)
    gradients = {output: output_gradient}
    for index in range(output, -1, -1):
        step.scope = f"gradients/{step.ops[index].scope}"
        for operand, source in enumerate(step.ops[index].inputs):
            if source in trained:
                part = input_gradient(step, index, operand, gradients[index])
                gradients[source] = step.add("add", gradients[source], part) if source in gradients else part
    return gradients


def adam(step: Step, weight: int, gradient: int) -> Iterator[int]:
    """Yields the new moments and the new weight."""
    step.scope = f"adam/{step.ops[weight].scope}"
    moments = []
    for decay, sample in (0.9, gradient), (0.999, step.add("multiply", gradient, gradient)):
        kept = step.with_number("multiply", step.add("parameter", shape=step.shape(weight)), decay)
        moments.append(step.add("add", kept, step.with_number("multiply", sample, 1 - decay)))
    yield from moments
    direction = step.add("multiply", moments[0], step.add("rsqrt", step.with_number("add", moments[1], 1e-8)))
    yield step.add("subtract", weight, step.with_number("multiply", direction, 1e-3))


def build(layers: int, edited: bool) -> list[Op]:
    step = Step()
    step.scope = "input"
    x, target = (step.add("parameter", shape=(TOKENS, WIDTH)) for _ in range(2))
    for layer in range(layers):
        step.scope = f"block_{layer}/attention"
        x = step.add("add", x, attention(step, normalise(step, x)))
        step.scope = f"block_{layer}/ffn"
        activation = silu if edited and layer == layers // 2 else gelu
        x = step.add("add", x, step.dense(activation(step, step.dense(normalise(step, x), HIDDEN)), WIDTH))
    step.scope = "loss"
    gradients = backward(step, x, step.add("subtract", x, target))
    results = [result for weight in step.weights for result in adam(step, weight, gradients[weight])]
    step.scope = "output"
    step.add("tuple", *results, shape=())
    return step.ops


def training_step(nodes: int, edited: bool) -> list[Op]:
    """Has about `nodes` ops, in whole layers, and ends in a tuple. The edit is silu for gelu in the middle layer."""
    ops_per_layer = len(build(3, False)) - len(build(2, False))
    return build(max(1, round(nodes / ops_per_layer)), edited)
