"""Prints controller.nnet, a made-up voltage controller with weights set by design.

Its inputs are the voltage (per unit), the solar output (0 to 1) and the tap of a
transformer. Its output q is reactive power, from -1 to 1, which raises the voltage.
"""

# Each unit is the weights of (voltage, solar, tap), a bias, and its weight in q.
UNITS: list[tuple[list[float], float, float]] = [
    ([-1, 0, 0], 0.99, 25),  # the voltage is below the dead band
    ([1, 0, 0], -1.01, -25),  # or above it
    ([0, 1, 0], -0.5, -0.8),  # strong sun is about to raise it
    ([0, 0, 1], -2, -0.1),  # and so is a high tap
    ([0, 0, -1], -2, 0.1),  # a low tap is about to lower it
]


def row(*numbers: float) -> None:
    print("".join(f"{number:g}," for number in numbers))


def layer(weights: list[list[float]], biases: list[float]) -> None:
    for unit in weights:
        row(*unit)
    for bias in biases:
        row(bias)


def main() -> None:
    print("// A made-up voltage controller, written by make_controller.py.")
    row(3, 3, 1, len(UNITS))  # layers, inputs, outputs, largest width
    row(3, len(UNITS), 2, 1)
    row(0)  # unused
    row(0.5, 0, -9)  # the format clamps inputs to these limits
    row(1.5, 1, 9)
    row(0, 0, 0, 0)  # means and ranges: nothing is normalised
    row(1, 1, 1, 1)
    layer([weights for weights, _, _ in UNITS], [bias for _, bias, _ in UNITS])
    # clip(u, -1, 1) = relu(u + 1) - relu(u - 1) - 1
    gains = [gain for _, _, gain in UNITS]
    layer([gains, gains], [1, -1])
    layer([[1, -1]], [-1])


if __name__ == "__main__":
    main()
