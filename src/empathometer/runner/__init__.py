"""What causes a model to be asked: planning, estimating, and asking within a budget."""
