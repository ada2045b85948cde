"""Where items come from: pinned published files, and users' own tables."""
