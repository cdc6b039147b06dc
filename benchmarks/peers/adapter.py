"""Runs one peer on one job: `python adapter.py JOB.json ANSWER.json`.

The clock starts after the imports, and a timer's signal ends a peer that outlasts its time-out.
The peers are imported late and by name, as an environment need not hold them all.
"""

import json
import signal
import statistics
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]
Array = NDArray[np.float64]
Work = Callable[[], Json]

# A peer is run again, for a median, only while it has taken less than this in all.
REPEAT_SECONDS = 1.0


def read_layers(job: Json) -> list[tuple[Array, Array]]:
    """Returns the weights and bias of each layer. A ReLU follows all but the last."""
    return [
        (np.array(layer["Weights"], dtype=float).reshape(layer["Out"], layer["In"]), np.array(layer["Bias"], dtype=float))
        for layer in job["layers"]
    ]


def affinitree_regions(job: Json) -> Work:
    """Distils with the box as precondition; from_layers removes infeasible paths after each unit."""
    peer = import_module("affinitree")
    layers = read_layers(job)
    inputs = layers[0][0].shape[1]
    architecture = peer.Architecture(inputs)
    for number, (weights, bias) in enumerate(layers, 1):
        architecture.linear(peer.AffFunc.from_mats(weights, bias))
        if number < len(layers):
            architecture.relu()

    def work() -> Json:
        precondition = None
        if job["box"]:
            box = peer.Polytope.hyperrectangle(inputs, [tuple(side) for side in job["box"]])
            precondition = peer.AffTree.from_poly(box, peer.AffFunc.identity(inputs))
        tree = peer.builder.from_layers(architecture, precondition)
        return {"regions": tree.num_terminals(), "nodes": tree.size()}

    return work


def relucent_regions(job: Json) -> Work:
    """Searches with one worker and no final certification. Its only domain is a cube, so the box is scaled to one."""
    peer = import_module("relucent")
    layers, domain = read_layers(job), {}
    if job["box"]:
        lower, upper = np.array(job["box"], dtype=float).T
        weights, bias = layers[0]
        layers[0] = (weights * (upper - lower) / 2, bias + weights @ (lower + upper) / 2)
        domain = {"cube_radius": 1.0, "cube_mode": "intersect"}

    def work() -> Json:
        cells = peer.Complex(layers)
        cells.bfs(nworkers=1, verify=False, verbose=0, **domain)
        return {"regions": len(cells)}

    return work


def start_nnenum() -> Any:
    """Returns nnenum's front end, silent and on one process."""
    front = import_module("nnenum.nnenum")
    front.Settings.NUM_PROCESSES = 1
    front.Settings.PRINT_OUTPUT = False
    front.Result(None, quick=True)  # the first result starts a helper process, which is not to be timed
    return front


def nnenum_regions(job: Json) -> Work:
    """Enumerates in exact mode, in float64 and with no property."""
    front, kinds = start_nnenum(), import_module("nnenum.network")
    front.set_exact_settings()
    front.Settings.TIMING_STATS = False
    chain: list[Any] = []
    for weights, bias in read_layers(job):
        chain.append(kinds.FullyConnectedLayer(len(chain), weights, bias))
        chain.append(kinds.ReluLayer(len(chain), bias.shape))
    network = kinds.NeuralNetwork(chain[:-1])

    def work() -> Json:
        result = front.enumerate_network(np.array(job["box"], dtype=float), network)
        if result.result_str != "none":
            raise RuntimeError(f"nnenum ended with the result {result.result_str}")
        return {"regions": result.total_stars}

    return work


def nnenum_verify(job: Json) -> Work:
    """Runs nnenum's own command line, with its default settings."""
    front = start_nnenum()
    verdict = Path(sys.argv[2]).with_suffix(".verdict")
    sys.argv = ["nnenum", job["model"], job["property"], "inf", str(verdict), "1"]

    def work() -> Json:
        front.main()
        return {"verdict": verdict.read_text()}

    return work


def marabou_verify(job: Json) -> Work:
    """Solves with Marabou's default options: one worker, and no Gurobi."""
    peer = import_module("maraboupy.Marabou")

    def work() -> Json:
        network = peer.read_onnx(job["model"])
        options = peer.createOptions(verbosity=0)
        result = network.solve(verbose=False, options=options, propertyFilename=job["property"])[0]
        return {"verdict": {"unsat": "holds", "sat": "violated"}.get(result, result.lower())}

    return work


TASKS: dict[str, Callable[[Json], Work]] = {
    "Affinitree regions": affinitree_regions,
    "relucent regions": relucent_regions,
    "nnenum regions": nnenum_regions,
    "nnenum verify": nnenum_verify,
    "Marabou verify": marabou_verify,
}


def measure(work: Work, job: Json) -> Json:
    """Returns the work's answer with its median seconds."""
    clock, timer = time.process_time, signal.ITIMER_PROF
    if job["task"].startswith("relucent"):  # its worker is another process, whose CPU time would be missed
        clock, timer = time.perf_counter, signal.ITIMER_REAL
    seconds: list[float] = []
    answer: Json = {}
    while len(seconds) < job["runs"] and sum(seconds) < REPEAT_SECONDS:
        signal.setitimer(timer, job["timeout"])
        start = clock()
        answer = work()
        seconds.append(clock() - start)
        signal.setitimer(timer, 0)
    return answer | {"cpu": statistics.median(seconds)}


def main() -> None:
    job, answer = json.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2])
    work = TASKS[job["task"]](job)
    answer.write_text(json.dumps(measure(work, job)))


if __name__ == "__main__":
    main()
