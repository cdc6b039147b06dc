"""Trains a 2-8-8-1 policy that takes the car to the flag from every start, and prints it. It needs NumPy.

    python3 make_climber.py > climber.nnet

The cross-entropy method shortens the slowest of some runs. Another version of NumPy may give other weights.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

SIZES = [2, 8, 8, 1]
MEAN, RANGE = [-0.3, 0], [0.9, 0.07]  # of the inputs, which the network sees in [-1, 1]
STARTS = np.linspace(-0.6, -0.4, 21)
STEPS, POPULATION, ELITE, GENERATIONS = 200, 200, 20, 40


def layers(flat: np.ndarray) -> list[np.ndarray]:
    """Returns each layer's weights for each candidate, with the biases in the last row."""
    parts = np.split(flat, np.cumsum([(a + 1) * b for a, b in pairwise(SIZES)])[:-1], axis=1)
    return [part.reshape(len(flat), -1, size) for part, size in zip(parts, SIZES[1:], strict=True)]


def cost(flat: np.ndarray) -> np.ndarray:
    *hidden, last = layers(flat)
    position = np.tile(STARTS, (len(flat), 1))
    velocity, steps, farthest = np.zeros_like(position), np.zeros_like(position), position
    for _ in range(STEPS):
        x = (np.stack([position, velocity], axis=2) - MEAN) / RANGE
        for layer in hidden:
            x = np.maximum(x @ layer[:, :-1] + layer[:, -1:], 0)
        force = np.clip(x @ last[:, :-1] + last[:, -1:], -1, 1)[..., 0]
        velocity = np.clip(velocity + 0.0015 * force - 0.0025 * np.cos(3 * position), -0.07, 0.07)
        position = np.clip(position + velocity, -1.2, 0.6)
        velocity[(position <= -1.2) & (velocity < 0)] = 0
        farthest = np.maximum(farthest, position)
        steps += farthest < 0.45
    return np.asarray((steps + 100 * np.maximum(0.45 - farthest, 0)).max(axis=1))


def train() -> np.ndarray:
    rng = np.random.default_rng(0)
    count = sum((a + 1) * b for a, b in pairwise(SIZES))
    mean, spread = np.zeros(count), np.full(count, 0.5)
    for _ in range(GENERATIONS):
        flat = np.round(mean + spread * rng.standard_normal((POPULATION, count)), 3)
        elite = flat[np.argsort(cost(flat), kind="stable")[:ELITE]]
        mean, spread = elite.mean(axis=0), elite.std(axis=0) + 0.01
    return np.asarray(elite[:1])


def main() -> None:
    print("// A MountainCar policy, trained by make_climber.py.")
    # Layers, inputs, outputs and largest width; the sizes; unused; the inputs' limits; means and ranges.
    rows: list[Sequence[float]] = [[3, 2, 1, 8], SIZES, [0], [-1.2, -0.07], [0.6, 0.07], [*MEAN, 0], [*RANGE, 1]]
    for layer in layers(train()):
        rows += layer[0, :-1].T.tolist() + layer[0, -1:].T.tolist()
    for row in rows:
        print("".join(f"{number:g}," for number in row))


if __name__ == "__main__":
    main()
