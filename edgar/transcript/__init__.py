"""One model of a session, and the reading of it from JSONL."""
