"""Times ONNX Runtime on one thread. Usage: MODEL INPUTS ARGMAX POINTS CHECKED SECONDS

Inputs and outputs are bound beforehand, so Python costs one call for each run.
"""

import math
import sys
import time

import numpy as np
import onnxruntime
from numpy.typing import NDArray

BATCH = 256


def open_session(model: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def measure(
    session: onnxruntime.InferenceSession,
    points: NDArray[np.float64],
    batch: int,
    seconds: float,
) -> tuple[float, NDArray[np.float64]]:
    """Return the nanoseconds per point, and the outputs."""
    source, result = session.get_inputs()[0], session.get_outputs()[0].name
    dtype = np.float64 if "double" in source.type else np.float32
    shape = [n if isinstance(n, int) else batch for n in source.shape]
    bindings, buffers = [], []
    for rows in np.split(points.astype(dtype), len(points) // batch):
        x = rows.reshape(shape)
        y = np.zeros_like(session.run([result], {source.name: x})[0])
        binding = session.io_binding()
        binding.bind_cpu_input(source.name, x)
        binding.bind_output(result, "cpu", 0, y.dtype, y.shape, y.ctypes.data)
        bindings.append(binding)
        buffers.append((x, y))
    best, end = [math.inf] * len(bindings), time.perf_counter() + seconds
    while best[0] == math.inf or time.perf_counter() < end:
        for i, binding in enumerate(bindings):
            start = time.perf_counter()
            session.run_with_iobinding(binding)
            best[i] = min(best[i], time.perf_counter() - start)
    outputs = np.concatenate([y.reshape(batch, -1) for _, y in buffers])
    return 1e9 * sum(best) / len(points), outputs.astype(np.float64)


def main() -> None:
    model, inputs, argmax, path, checked, seconds = sys.argv[1:]
    session = open_session(model)
    points = np.fromfile(path).reshape(-1, int(inputs))[: int(checked)]
    batches = {"ONNX Runtime": 1}
    if not all(isinstance(n, int) for n in session.get_inputs()[0].shape):
        batches[f"ONNX Runtime, batches of {BATCH}"] = BATCH
    for name, batch in batches.items():
        nanoseconds, outputs = measure(session, points, batch, float(seconds))
        scores = argmax == "true" and outputs.shape[1] > 1
        answers = outputs.argmax(axis=1) if scores else outputs[:, 0]
        print(name, nanoseconds, *answers, sep="\t")


if __name__ == "__main__":
    main()
