"""The line-based front end, and the review prompt."""
