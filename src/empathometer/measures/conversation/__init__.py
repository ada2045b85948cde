"""Conversation: a chat with a simulated help-seeker whose feelings the program keeps hidden."""
