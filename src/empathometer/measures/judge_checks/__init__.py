"""Measures of a judge, and what their results mean for the scores that it gave."""
