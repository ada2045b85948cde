"""From a run folder to results. It needs no model, network or data file."""
