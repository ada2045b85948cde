"""Checks of a score's validity, one module each."""
