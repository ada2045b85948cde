"""People's own answers and grades, scored by the same key as a model's."""
