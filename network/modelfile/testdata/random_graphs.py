"""Writes random ONNX graphs with onnxruntime's answers, for TestAgainstRuntime.

    python random_graphs.py FIRST_SEED COUNT random.jsonl.gz
"""

import base64
import gzip
import json
import random
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

Shape = list[int]
Case = dict[str, Any]
POINTS = 5
LARGEST = 48


def run(model: bytes, feeds: dict[str, np.ndarray]) -> list[np.ndarray]:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options).run(None, feeds)


def case(name: str, model: bytes, shapes: dict[str, Shape], dtype: type = np.float32) -> Case:
    """Returns the model with its first output at a few points."""
    rng = np.random.default_rng(0)
    points = []
    for _ in range(POINTS):
        feeds: dict[str, np.ndarray] = {key: (rng.integers(-256, 257, shape) / 128).astype(dtype) for key, shape in shapes.items()}
        x = np.concatenate([value.ravel() for value in feeds.values()]).tolist()
        points.append(x + [float(f"{y:.7g}") for y in np.ravel(run(model, feeds)[0])])
    return {"name": name, "model": base64.b64encode(model).decode(), "points": points}


def write(path: str, cases: Iterable[Case]) -> None:
    with gzip.GzipFile(path, "wb", mtime=0) as file:
        for one in cases:
            file.write(json.dumps(one, separators=(",", ":"), allow_nan=False).encode() + b"\n")


class Graph:
    """A graph that grows by random nodes, keeping those that the runtime accepts."""

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.opset = self.rng.choice([7, 8, 9, 10, 11, 12, 13, 14, 17, 18, 19, 20, 21, 22, 23])
        self.nodes: list[Any] = []
        self.initializers: list[Any] = []
        self.names = 0
        self.inputs = {f"x{i}": [1, *self.shape(self.rng.choice([0, 1, 1, 2, 2, 3]))] for i in range(self.rng.choice([1, 1, 2]))}
        self.batch = self.rng.choice([1, "N", None])
        self.shapes = dict(self.inputs)

    def shape(self, rank: int) -> Shape:
        return [self.rng.randint(1, [0, 6, 5, 3][rank]) for _ in range(rank)]

    def name(self) -> str:
        self.names += 1
        return f"t{self.names}"

    def maybe(self, **attributes: Any) -> dict[str, Any]:
        return {key: value for key, value in attributes.items() if self.rng.random() < 0.6}

    def node(self, op: str, *inputs: str, **attributes: Any) -> str:
        name = self.name()
        self.nodes.append(helper.make_node(op, inputs, [name], **attributes))
        return name

    def constant(self, array: np.ndarray) -> str:
        name = self.name()
        tensor = numpy_helper.from_array(array, name)
        if self.rng.random() < 0.3:
            tensor = helper.make_tensor(name, tensor.data_type, array.shape, array.ravel().tolist())
        if self.rng.random() < 0.3:
            return self.node("Constant", value=tensor)
        self.initializers.append(tensor)
        return name

    def weights(self, shape: Shape, low: float = -1) -> str:
        numbers = [self.rng.uniform(low, 1) for _ in range(int(np.prod(shape)))]
        name = self.constant(np.array(numbers, np.float32).reshape(shape))
        if low > 0 and self.rng.random() < 0.3:
            return self.node(self.rng.choice(["Sqrt", "Reciprocal", "Exp", "Sigmoid", "Abs", "Ceil"]), name)
        return name

    def ints(self, numbers: Any) -> str:
        return self.constant(np.array(numbers, np.int64))

    def listed(self, op: str, x: str, since: int, key: str, numbers: Shape, **attributes: Any) -> str:
        """Adds a node whose list was an attribute before the given operator set."""
        if not numbers:
            return self.node(op, x, **attributes)
        if self.opset < since:
            return self.node(op, x, **{key: numbers}, **attributes)
        return self.node(op, x, self.ints(numbers), **attributes)

    def axis(self, rank: int) -> int:
        return self.rng.randrange(-rank if self.opset >= 11 else 0, rank)

    def axes(self, rank: int) -> Shape:
        chosen = self.rng.sample(range(rank), self.rng.randint(0, rank))
        return [axis - rank * (self.opset >= 11 and self.rng.random() < 0.5) for axis in chosen]

    def narrower(self, shape: Shape) -> Shape:
        return [self.rng.choice([size, size, 1]) for size in shape[self.rng.randint(0, len(shape)):]]

    def other(self, shape: Shape) -> str:
        if self.rng.random() < 0.5:
            return self.rng.choice(list(self.shapes))
        return self.weights(self.rng.choice([[], [], [], [2]]) + self.narrower(shape))

    def model(self, output: str) -> bytes:
        inputs = [helper.make_tensor_value_info(key, TensorProto.FLOAT, [self.batch, *shape[1:]]) for key, shape in self.inputs.items()]
        graph = helper.make_graph(self.nodes, "g", inputs, [helper.make_empty_tensor_value_info(output)], self.initializers)
        imports = [helper.make_opsetid("", self.opset), *(helper.make_opsetid(name, 1) for name in {node.domain for node in self.nodes} if name)]
        return bytes(helper.make_model(graph, ir_version=10, opset_imports=imports).SerializeToString())

    def grow(self, step: "Step", x: str) -> str:
        nodes, initializers = len(self.nodes), len(self.initializers)
        try:
            y = step(self, x, self.shapes[x])
            result = run(self.model(y), {key: np.ones(shape, np.float32) for key, shape in self.inputs.items()})[0]
            if 0 < result.size <= LARGEST and result.ndim <= 5 and np.abs(result).max() < 100:
                self.shapes[y] = list(result.shape)
                return y
        except Exception:  # noqa: BLE001, S110 - most random attributes do not fit, and the runtime says so in many types
            pass
        del self.nodes[nodes:], self.initializers[initializers:]
        return x


Step = Callable[[Graph, str, Shape], str]


def arithmetic(g: Graph, x: str, shape: Shape) -> str:
    op = g.rng.choice(["Add", "Sub", "Mul", "Div", "Sum", "Mean", "Max", "Min", "Neg"])
    if op == "Neg":
        return g.node(op, x)
    if op == "Div":
        return g.node(op, x, g.weights(g.narrower(shape), 0.3))
    operands = [x, g.weights(g.narrower(shape)) if op == "Mul" else g.other(shape)]
    if op in ("Sum", "Mean", "Max", "Min") and g.rng.random() < 0.4:
        operands.append(g.other(shape))
    g.rng.shuffle(operands)
    return g.node(op, *operands)


def gemm(g: Graph, x: str, shape: Shape) -> str:
    if len(shape) != 2:
        x, shape = g.node("Flatten", x, axis=0), [1, int(np.prod(shape))]
    attributes = g.maybe(alpha=g.rng.uniform(-2, 2), beta=g.rng.uniform(-2, 2), transA=g.rng.randint(0, 1), transB=g.rng.randint(0, 1))
    flip_a, flip_b, size = -1 if attributes.get("transA") else 1, -1 if attributes.get("transB") else 1, g.rng.randint(1, 4)
    if g.rng.random() < 0.7:
        rows, inner = shape[::flip_a]
        operands, result = [x, g.weights([inner, size][::flip_b])], [rows, size]
    else:
        inner, columns = shape[::flip_b]
        operands, result = [g.weights([size, inner][::flip_a]), x], [size, columns]
    return g.node("Gemm", *operands, *[g.other(result)][: g.rng.randint(0, 3)], **attributes)


def matmul(g: Graph, x: str, shape: Shape) -> str:
    size, stack = g.rng.randint(1, 4), g.rng.choice([[], [2], g.narrower(shape[:-2])])
    inner = shape[-min(2, len(shape))]
    if g.rng.random() < 0.3:
        return g.node("MatMul", g.weights(g.rng.choice([[inner], [*stack, size, inner]])), x)
    if g.rng.random() < 0.2:
        return g.node("MatMul", x, g.node("MatMul", g.weights([shape[-1], 2]), g.weights([2, size])))
    return g.node("MatMul", x, g.weights(g.rng.choice([[shape[-1]], [*stack, shape[-1], size]])))


def einsum(g: Graph, x: str, shape: Shape) -> str:
    if g.rng.random() < 0.3:
        return g.node("Einsum", x, g.weights([2, shape[-1]]), equation="...i, oi -> ...o")
    sizes = dict(zip("abcde", shape)) | {"z": 2}
    left = list(sizes)[:-1]
    right = g.rng.sample(list(sizes), g.rng.randint(1, len(sizes)))
    result = [k for k in sizes if (k in left) != (k in right) or k in left and g.rng.random() < 0.4]
    g.rng.shuffle(result)
    return g.node("Einsum", x, g.weights([sizes[k] for k in right]), equation=f"{''.join(left)},{''.join(right)}->{''.join(result)}")


def unit(g: Graph, x: str, shape: Shape) -> str:
    op = g.rng.choice(["Relu", "Abs", "LeakyRelu", "PRelu", "HardSigmoid", "Clip", "Clip"])
    if op == "PRelu":
        return g.node(op, x, g.weights(g.narrower(shape)))
    if op == "Clip":
        limits = g.maybe(min=g.rng.uniform(-1, 0.2), max=g.rng.uniform(0, 1))
        if g.opset < 11:
            return g.node(op, x, **limits)
        return g.node(op, x, *[g.constant(np.array(limits[k], np.float32)) if k in limits else "" for k in ("min", "max")])
    attributes = {"LeakyRelu": g.maybe(alpha=g.rng.uniform(-2, 2)), "HardSigmoid": g.maybe(alpha=g.rng.uniform(-1, 1), beta=g.rng.random())}
    return g.node(op, x, **attributes.get(op, {}))


def batch_norm(g: Graph, x: str, shape: Shape) -> str:
    attributes = g.maybe(epsilon=0.1, momentum=0.5) | (g.maybe(spatial=0) if g.opset < 9 else {})
    size = shape[1:] if "spatial" in attributes else shape[1:2]
    return g.node("BatchNormalization", x, g.weights(size), g.weights(size), g.weights(size), g.weights(size, 0.1), **attributes)


def reduce(g: Graph, x: str, shape: Shape) -> str:
    op = g.rng.choice(["ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceL1", "CumSum"])
    if op == "CumSum":
        return g.node(op, x, g.ints(g.axis(len(shape))), **g.maybe(exclusive=1, reverse=1))
    since = 13 if op == "ReduceSum" else 18
    attributes = g.maybe(keepdims=g.rng.randint(0, 1)) | (g.maybe(noop_with_empty_axes=1) if g.opset >= since else {})
    return g.listed(op, x, since, "axes", g.axes(len(shape)), **attributes)


def window(g: Graph, x: str, shape: Shape) -> str:
    op = g.rng.choice(["Conv", "Conv", "Conv", "MaxPool", "MaxPool", "AveragePool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool"])
    if op.startswith("Global"):
        return g.node(op, x)
    kernel = [g.rng.randint(1, min(3, size + 1)) for size in shape[2:]]
    attributes = g.maybe(strides=[g.rng.randint(1, 3) for _ in kernel])
    if g.rng.random() < 0.3:
        # The runtime's SAME padding strays from the specification when it is dilated or negative.
        attributes = {"auto_pad": g.rng.choice(["SAME_UPPER", "SAME_LOWER", "VALID"]), "strides": [g.rng.randint(1, k) for k in kernel]}
        pads, dilations = [0 if attributes["auto_pad"] == "VALID" else 9] * 2 * len(kernel), [1] * len(kernel)
    else:
        attributes |= g.maybe(pads=[g.rng.randrange(k) for k in kernel * 2], dilations=[g.rng.randint(1, 2) for _ in kernel])
        pads, dilations = attributes.get("pads", [0] * 2 * len(kernel)), attributes.get("dilations", [1] * len(kernel))
    for i, size in enumerate(shape[2:]):
        if dilations[i] > size or (kernel[i] - 1) * dilations[i] >= size + pads[i] + pads[len(kernel) + i]:
            raise ValueError("a window is empty")
    if op == "Conv":
        group = g.rng.choice([k for k in (1, 2, 3) if shape[1] % k == 0])
        filters = group * g.rng.randint(1, 2)
        operands = [g.weights([filters, shape[1] // group, *kernel]), g.weights([filters])]
        return g.node(op, x, *operands[: g.rng.randint(1, 2)], group=group, **attributes, **g.maybe(kernel_shape=kernel))
    attributes |= {} if "auto_pad" in attributes else g.maybe(ceil_mode=1)
    return g.node(op, x, kernel_shape=kernel, **attributes, **(g.maybe(count_include_pad=1) if op == "AveragePool" else {}))


def reshape(g: Graph, x: str, shape: Shape) -> str:
    rank = len(shape)

    def measured() -> str:
        sizes = g.node("Shape", x)
        last = g.node("Gather", sizes, g.ints([rank - 1])) if g.opset < 15 else g.node("Shape", x, start=-1)
        last = g.node("Div", g.node("Add", g.node("Mul", last, g.ints(2)), g.ints(1)), g.ints(2))
        return g.node("Reshape", x, g.node("Concat", last, g.ints([-1]), axis=0))

    return g.rng.choice([
        lambda: g.node("Reshape", x, g.ints([g.rng.choice([0, 1, 2, 3]) for _ in range(g.rng.randint(0, 3))] + [-1])),
        lambda: g.node("Flatten", x, **g.maybe(axis=g.rng.choice([g.axis(rank), rank]))),
        lambda: g.listed("Squeeze", x, 13, "axes", [axis for axis in g.axes(rank) if shape[axis] == 1]),
        lambda: g.listed("Unsqueeze", x, 13, "axes", g.axes(rank + 2)[:2]),
        lambda: g.node("Transpose", x, **g.maybe(perm=g.rng.sample(range(rank), rank))),
        lambda: g.node("Expand", x, g.ints([g.rng.choice([1, 2]) for _ in range(g.rng.randint(1, rank + 1))])),
        lambda: g.node("Tile", x, g.ints([g.rng.choice([1, 1, 2]) for _ in shape])),
        lambda: g.node(g.rng.choice(["Identity", "Dropout"]), x),
        lambda: g.node("Cast", g.node("Cast", x, to=TensorProto.DOUBLE), to=TensorProto.FLOAT),
        lambda: g.node("Mul", x, g.node("Cast", g.node("Cast", g.weights(shape), to=TensorProto.FLOAT16), to=TensorProto.FLOAT)),
        measured,
    ])()


def concat(g: Graph, x: str, shape: Shape) -> str:
    axis, resized = g.axis(len(shape)), list(shape)
    resized[axis] = g.rng.randint(1, 2)
    parts = [x, g.rng.choice([g.weights(resized), g.other(shape)]), g.node("Relu", x)][: g.rng.randint(2, 3)]
    g.rng.shuffle(parts)
    return g.node("Concat", *parts, axis=axis)


def split(g: Graph, x: str, shape: Shape) -> str:
    axis, names = g.axis(len(shape)), [g.name(), g.name()]
    first = g.rng.randint(0, shape[axis])
    sizes = g.rng.choice([[], [first, shape[axis] - first]])
    g.listed("Split", x, 13, "split", sizes, axis=axis, **({"num_outputs": 2} if g.opset >= 18 and not sizes else {}))
    g.nodes[-1].output[:] = names
    return g.rng.choice(names)


def slice_(g: Graph, x: str, shape: Shape) -> str:
    axes = g.axes(len(shape))
    steps = [g.rng.choice([1, 1, 2, -1, -2]) if g.opset >= 10 else 1 for _ in axes]
    starts = [g.rng.choice([g.rng.randint(-7, 7), 0 if step > 0 else -1]) for step in steps]
    ends = [g.rng.choice([g.rng.randint(-7, 7), 2**63 - 1 if step > 0 else -(2**63)]) for step in steps]
    if g.opset < 10:
        return g.node("Slice", x, starts=starts, ends=ends, **g.maybe(axes=axes))
    return g.node("Slice", x, *map(g.ints, [starts, ends, axes, steps][: g.rng.choice([2, 3, 4, 4])]))


def pad(g: Graph, x: str, shape: Shape) -> str:
    mode = g.rng.choice(["constant", "edge", "reflect", "wrap" if g.opset >= 19 else "constant"])
    axes = g.axes(len(shape)) if g.opset >= 18 else []
    sizes = [shape[axis] for axis in axes] or shape
    pads = [g.rng.choice([0, 0, min(2, size - 1), -(size > 2) if mode == "constant" else 0]) for size in sizes * 2]
    if g.opset < 11:
        return g.node("Pad", x, pads=pads, mode=mode, **g.maybe(value=0.7))
    return g.node("Pad", x, g.ints(pads), g.rng.choice(["", g.weights([])]), *([g.ints(axes)] if axes else []), mode=mode)


def index(g: Graph, x: str, shape: Shape) -> str:
    axis, depth = g.axis(len(shape)), g.rng.randint(1, len(shape))

    def positions(layout: Shape) -> str:
        return g.ints(np.reshape([g.axis(shape[axis]) for _ in range(int(np.prod(layout)))], layout))

    corner = [[g.axis(size) for size in shape[:depth]]]
    return g.rng.choice([
        lambda: g.node("Gather", x, positions(g.shape(g.rng.randint(0, 2))), axis=axis),
        lambda: g.node("GatherElements", x, positions([g.rng.randint(1, size) for size in shape]), axis=axis),
        lambda: g.node("ScatterElements", x, positions([1] * len(shape)), g.weights([1] * len(shape)), axis=axis),
        lambda: g.node("GatherND", x, g.ints(corner * 2)),
        lambda: g.node("ScatterND", x, g.ints(corner), g.weights([1, *shape[depth:]])),
        lambda: g.node("Where", g.node("Less", g.weights(shape), g.weights([])), x, g.other(shape)),
    ])()


def final(g: Graph, x: str, shape: Shape) -> str:
    kind = g.rng.choice(["Tanh", "Sigmoid", "Softmax", "ArgMax", "ArgMin"])
    count = int(np.prod(shape))
    if kind in ("Tanh", "Sigmoid"):
        y = g.node(kind, x)
        for op in g.rng.sample(["Mul", "Add", "Sub", "Div"], g.rng.randint(0, 3)):
            y = g.node(op, *[y, g.weights(shape[-1:], 0.3)][:: 1 if op == "Div" else g.rng.choice([1, -1])])
        return g.rng.choice([reshape, split, slice_])(g, y, shape)
    if kind == "Softmax" and g.opset < 13 and shape[0] == 1:
        return g.node(kind, x)
    # Unequal offsets keep rounding from deciding a tie.
    y = g.node("Add", g.node("Reshape", x, g.ints([1, count])), g.weights([count]))
    y = g.rng.choice([
        lambda: y,
        lambda: g.node("LogSoftmax", y),
        lambda: g.node("Sub", y, g.listed("ReduceLogSumExp", y, 18, "axes", [1])),
    ])()
    if kind == "Softmax":
        return g.node(kind, y)
    return g.node(kind, g.rng.choice([y, g.node("Neg", y), g.node("Softmax", y)]), axis=1, **g.maybe(keepdims=0))


STEPS: list[Step] = [arithmetic, arithmetic, gemm, matmul, einsum, unit, unit, batch_norm, reduce, window, window, window,
                     reshape, reshape, concat, split, slice_, pad, index]


def random_case(seed: int, steps: list[Step] = STEPS) -> Case:
    g = Graph(seed)
    y = "x0"
    for _ in range(g.rng.randint(2, 12)):
        y = g.grow(g.rng.choice(steps), y)
    if g.rng.random() < 0.4:
        y = g.grow(final, y)
    return case(f"seed {seed}", g.model(y), g.inputs)


def varies(one: Case) -> bool:
    return len({point[-1] for point in one["points"]}) > 1


if __name__ == "__main__":
    first_seed, how_many = int(sys.argv[1]), int(sys.argv[2])
    write(sys.argv[3], filter(varies, map(random_case, range(first_seed, first_seed + how_many))))
