"""The practice page: a person talks with a simulated help-seeker, and gets a debrief."""
