"""Prints a made-up voltage controller for a feeder of 14 buses, with weights set by design.

    python3 make_controller.py > controller.nnet
    python3 make_controller.py retuned > retuned.nnet

Each bus has an inverter. It blends the bus's voltage (per unit) with its neighbours',
and answers with reactive power from -1 to 1, which raises the voltage.
"""

import sys

BUSES = 14
NEIGHBOUR = 0.05  # the share of each neighbour in the blend

# How far the blend is from 1 where the inverter starts to act, and its gain from there to full power.
VERSIONS = {"controller": (0.01, 20), "retuned": (0.005, 16)}


def blend(bus: int) -> list[float]:
    weights = [NEIGHBOUR if abs(bus - other) == 1 else 0 for other in range(BUSES)]
    weights[bus] = 1 - sum(weights)
    return weights


def row(*numbers: float) -> None:
    print("".join(f"{number:g}," for number in numbers))


def layer(weights: list[list[float]], biases: list[float]) -> None:
    for unit in weights:
        row(*unit)
    for bias in biases:
        row(bias)


def main(version: str = "controller") -> None:
    band, gain = VERSIONS[version]
    full = band + 1 / gain
    # A unit is relu(side * (blend - 1) - distance), and has a weight in its bus's output.
    curve = [(-1, band, gain), (-1, full, -gain), (1, band, -gain), (1, full, gain)]
    units = [(bus, *kink) for bus in range(BUSES) for kink in curve]
    print("// A made-up voltage controller, written by make_controller.py.")
    row(2, BUSES, BUSES, len(units))  # layers, inputs, outputs, largest width
    row(BUSES, len(units), BUSES)
    row(0)  # unused
    row(*[0.5] * BUSES)  # the format clamps inputs to these limits
    row(*[1.5] * BUSES)
    row(*[0] * (BUSES + 1))  # means and ranges: nothing is normalised
    row(*[1] * (BUSES + 1))
    layer(
        [[side * share for share in blend(bus)] for bus, side, _, _ in units],
        [-side - distance for _, side, distance, _ in units],
    )
    layer([[weight if own == bus else 0 for own, _, _, weight in units] for bus in range(BUSES)], [0] * BUSES)


if __name__ == "__main__":
    main(*sys.argv[1:])
