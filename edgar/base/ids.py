"""Ids that are unique across machines."""


def new_uid() -> str:
    """Return a ULID: 26 characters that sort by the time when they were made."""
    from ulid import ULID

    return str(ULID())
