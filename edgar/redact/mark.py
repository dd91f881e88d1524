"""What stands in place of a secret."""

REDACTED = "[redacted]"
