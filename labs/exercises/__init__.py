"""Exercises and predictions: the checker, and the checks of each lesson."""

from labs.exercises.lesson import Lesson

__all__ = ["Lesson"]
