"""Chats with a simulated person: the cases, the seeker and its trust, and running many chats in step."""
