"""Checks of a score's validity, one module each. `runner.probing` asks their questions."""
