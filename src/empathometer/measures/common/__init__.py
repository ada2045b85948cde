"""What measures share: the contract, scoring, and whole kinds of test."""
