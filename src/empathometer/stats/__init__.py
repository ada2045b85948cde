"""Intervals, tests and reliability, on arrays. Nothing here knows what is being measured."""
