"""Checks for lesson 11."""

import math

import numpy as np

from labs.exercises.exercise import Exercise, Mistake, Prediction
from labs.lm.scaling import fit_power_law


def count_parameters(width: int, layers: int) -> int:
    return layers * (12 * width**2 + 4 * width) + width


def predict_loss(parameters: float, scale: float, exponent: float) -> float:
    return scale * parameters**-exponent


EXERCISES = [
    Exercise(
        "count_parameters",
        count_parameters,
        [(10, 1), (10, 2), (4, 3), (256, 4)],
        [
            Mistake(
                "These are the matrices alone. Each block also has four vectors, and one more "
                "follows the blocks.",
                lambda width, layers: 12 * width**2 * layers,
            ),
            Mistake(
                "You left out the one vector that follows the blocks.",
                lambda width, layers: count_parameters(width, layers) - width,
            ),
            Mistake(
                "The last vector is there once, not once for each block.",
                lambda width, layers: count_parameters(width, 1) * layers,
            ),
            Mistake(
                "You counted one block. Multiply by `layers`.",
                lambda width, layers: count_parameters(width, 1),
            ),
        ],
    ),
    Exercise(
        "fit_power_law",
        fit_power_law,
        [
            ([1, 100], [8.0, 0.8]),
            ([10, 100, 1000], [4.0, 2.0, 1.0]),
            ([10, 20, 400, 1000], [3.0, 2.2, 1.9, 1.2]),
        ],
        [
            Mistake(
                "You returned the slope. The exponent is minus the slope.",
                lambda *case: (fit_power_law(*case)[0], -fit_power_law(*case)[1]),
            ),
            Mistake(
                "You returned the intercept, which is the logarithm of the scale. Undo the "
                "logarithm.",
                lambda *case: (math.log(fit_power_law(*case)[0]), fit_power_law(*case)[1]),
            ),
            Mistake(
                "The two are swapped. Return `(scale, exponent)`.",
                lambda *case: fit_power_law(*case)[::-1],
            ),
            Mistake(
                "These are the line's slope and intercept. Convert them to `(scale, exponent)`.",
                lambda sizes, losses: tuple(np.polyfit(np.log(sizes), np.log(losses), 1)),
            ),
            Mistake(
                "Your line goes through the first and last points. Fit all of them.",
                lambda sizes, losses: fit_power_law([sizes[0], sizes[-1]], [losses[0], losses[-1]]),
            ),
        ],
    ),
    Exercise(
        "predict_loss",
        predict_loss,
        [(100, 8.0, 0.5), (1, 3.0, 0.1), (1_000_000, 5.0, 0.076)],
        [
            Mistake(
                "Your loss grows with size. The power is minus the exponent.",
                lambda size, scale, exponent: scale * size**exponent,
            ),
            Mistake(
                "The power applies to the parameters alone, and not to the scale.",
                lambda size, scale, exponent: (scale * size) ** (-exponent),
            ),
            Mistake(
                "This is the logarithm of the loss. Undo it.",
                lambda *case: math.log(predict_loss(*case)),
            ),
        ],
    ),
]

PREDICTIONS = [
    Prediction(
        "doubling",
        round(count_parameters(512, 4) / count_parameters(256, 4)),
        "Nearly all the parameters are in matrices, and both sides of each matrix double.",
    ),
    Prediction(
        "third_point",
        1,
        "Each tenfold step multiplies the loss by the same factor, here a half. It does not "
        "subtract the same amount.",
    ),
]
