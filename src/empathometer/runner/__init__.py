"""The one path from question to score: `planning`, then `forecasting`, `asking` and `scoring`."""
