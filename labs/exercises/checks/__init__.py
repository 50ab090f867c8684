"""One module for each lesson, with its `EXERCISES` and `PREDICTIONS`. The answers are in here."""
