"""The index of all sessions, and search over it."""
