"""The errors that people see."""


class EdgarError(Exception):
    """A failure whose message is one line, with the cause and the remedy."""


class UsageError(EdgarError):
    """A value that makes no sense where it was given. The command line exits with 2."""


def explain(error: BaseException) -> str:
    """Return one line for any failure, so that no front end shows a traceback."""
    if isinstance(error, EdgarError):
        return str(error)
    if isinstance(error, OSError):
        return _explain_os_error(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or work on a smaller file."
    return (
        f"Unexpected {type(error).__name__}: {error}. "
        "Run `edgar doctor`; EDGAR_DEBUG=1 shows the details for a bug report."
    )


def _explain_os_error(error: OSError) -> str:
    import errno

    remedies = {
        errno.ENOSPC: "Free some space and try again.",
        errno.EDQUOT: "Free some space and try again.",
        errno.EFBIG: "Free some space, or raise the file size limit.",
        errno.EROFS: "Choose a place that can be written to (for edgar's own files: --home).",
        errno.EACCES: "Check its permissions.",
        errno.EPERM: "Check its permissions.",
    }
    place = f"{error.filename}: " if error.filename else ""
    remedy = remedies.get(error.errno or 0, "Check the path and try again.")
    return f"{place}{error.strerror or error}. {remedy}"
