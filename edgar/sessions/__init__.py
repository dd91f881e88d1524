"""Which transcripts exist, and what edgar stores about them: marks and kept files."""
