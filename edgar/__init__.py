"""A terminal browser for coding agents' sessions and memory."""
