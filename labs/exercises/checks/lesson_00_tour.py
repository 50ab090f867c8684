"""The tour has nothing to hand in."""

from labs.exercises.exercise import Exercise, Prediction

EXERCISES: list[Exercise] = []
PREDICTIONS: list[Prediction] = []
