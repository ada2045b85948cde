"""Services: one client, and what each provider's interface adds to it."""
