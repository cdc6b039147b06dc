"""Writes random ONNX graphs that have curves and jumps, for TestAgainstRuntime.

    python curved_graphs.py FIRST_SEED COUNT curved.jsonl.gz

The curves are kept away from their poles, where float32 and float64 part.
"""

import sys

import numpy as np
from onnx import TensorProto
from random_graphs import STEPS, Graph, Shape, Step, random_case, varies, write


def positive(g: Graph, x: str) -> str:
    return g.node("Add", g.node("Abs", x), g.constant(np.array(0.5, np.float32)))


def curve(g: Graph, x: str, _: Shape) -> str:
    op = g.rng.choice(["Tanh", "Sigmoid", "Elu", "Selu", "Celu", "Gelu", "Erf", "HardSwish", "Mish", "Softplus", "Softsign", "Sin", "Cos"])
    alpha = g.maybe(alpha=g.rng.uniform(0.2, 2))
    attributes = {"Elu": alpha, "Celu": alpha, "Selu": alpha | g.maybe(gamma=0.7), "Gelu": g.maybe(approximate="tanh")}
    return g.node(op, x, **attributes.get(op, {}))


def fused(g: Graph, x: str, shape: Shape) -> str:
    op = g.rng.choice(["Gelu", "BiasGelu", "FastGelu", "QuickGelu"])
    bias = [g.weights(shape[-1:])] if op == "BiasGelu" or op == "FastGelu" and g.rng.random() < 0.5 else []
    return g.node(op, x, *bias, domain="com.microsoft", **(g.maybe(alpha=1.0) if op == "QuickGelu" else {}))


def partial(g: Graph, x: str, shape: Shape) -> str:
    def exponents(*choices: float) -> str:
        layout = g.narrower(shape)
        return g.constant(np.array(g.rng.choices(choices, k=int(np.prod(layout))), np.float32).reshape(layout))

    return g.rng.choice([
        lambda: g.node(g.rng.choice(["Sqrt", "Log", "Reciprocal"]), positive(g, x)),
        lambda: g.node(g.rng.choice(["Exp", "Tan"]), g.node("Tanh", x)),
        lambda: g.node("Div", g.other(shape), positive(g, x)),
        lambda: g.node("Pow", x, exponents(0, 1, 2, 3)),
        lambda: g.node("Pow", positive(g, x), exponents(-2, -1, -0.5, 0.5, 1.5, -1.5, 0.3)),
        lambda: g.node("Pow", positive(g, g.other(shape)), g.node("Sigmoid", x)),
    ])()


def product(g: Graph, x: str, shape: Shape) -> str:
    flat = g.node("Flatten", x, axis=g.axis(len(shape)))
    op = g.rng.choice(["ReduceProd", "ReduceL2", "ReduceSumSquare", "ReduceLogSumExp"])
    return g.rng.choice([
        lambda: g.node("Mul", x, g.rng.choice(list(g.shapes))),
        lambda: g.node("Mul", x, g.rng.choice([g.node("Sigmoid", x), g.node("Tanh", g.node("Softplus", x))])),
        lambda: g.node("MatMul", x, g.rng.choice(list(g.shapes))),
        lambda: g.node("Gemm", flat, g.node("Relu", flat), **{g.rng.choice(["transA", "transB"]): 1}),
        lambda: g.node("Einsum", flat, g.node("Cos", flat), equation=g.rng.choice(["ij,ij->i", "ij,kj->ki"])),
        lambda: g.listed(op, g.node("Softsign", x), 18, "axes", g.axes(len(shape)), **g.maybe(keepdims=0)),
    ])()


def normalization(g: Graph, x: str, shape: Shape) -> str:
    axis, groups, epsilon = g.axis(len(shape)), g.rng.randint(1, 3), g.rng.uniform(0.1, 1)
    channels = [groups] if g.opset < 21 else shape[1:2]
    return g.rng.choice([
        lambda: g.node(g.rng.choice(["Softmax", "LogSoftmax"]), x, **g.maybe(axis=axis)),
        lambda: g.node("LayerNormalization", x, *[g.weights(shape[axis:]) for _ in range(g.rng.randint(1, 2))], axis=axis, epsilon=epsilon),
        lambda: g.node("RMSNormalization", x, g.weights(shape[axis:]), axis=axis, epsilon=epsilon),
        lambda: g.node("InstanceNormalization", x, g.weights(shape[1:2]), g.weights(shape[1:2]), epsilon=epsilon),
        lambda: g.node("GroupNormalization", x, g.weights(channels), g.weights(channels), num_groups=groups, epsilon=epsilon) if shape[1:] else x,
    ])()


def jump(g: Graph, x: str, shape: Shape) -> str:
    """Jumps on whole numbers made from the input, so that ties are common and no rounding decides them."""
    def whole() -> str:
        return g.node(g.rng.choice(["Floor", "Ceil", "Sign"]), "x0")

    def truth(depth: int) -> str:
        op = g.rng.choice(["Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Cast", *["And", "Or", "Xor", "Not"] * depth])
        if op in ("And", "Or", "Xor", "Not"):
            return g.node(op, *[truth(depth - 1) for _ in range(1 if op == "Not" else 2)])
        if op == "Cast":
            return g.node(op, whole(), to=TensorProto.BOOL)
        return g.node(op, *g.rng.sample([whole(), whole(), g.constant(np.array(g.rng.randint(-1, 1), np.float32))], 2))

    return g.rng.choice([
        lambda: g.node("Where", truth(2), *g.rng.sample([x, g.other(shape), g.weights([])], 2)),
        lambda: g.node(g.rng.choice(["Mul", "Add"]), x, g.node("Cast", truth(1), to=TensorProto.FLOAT)),
        lambda: g.node("Add", x, g.node("ThresholdedRelu", whole(), **g.maybe(alpha=g.rng.choice([-1.0, 0.0])))),
    ])()


CURVED_STEPS: list[Step] = [curve, curve, fused, partial, product, normalization, jump]

if __name__ == "__main__":
    first_seed, how_many = int(sys.argv[1]), int(sys.argv[2])
    cases = (random_case(seed, STEPS + 2 * CURVED_STEPS) for seed in range(first_seed, first_seed + how_many))
    write(sys.argv[3], (one | {"name": f"curved {one['name']}"} for one in cases if varies(one)))
