"""Results as a terminal table, as JSON or CSV, and as one HTML page."""
