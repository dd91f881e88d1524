"""One spelling for the many addresses of a git remote."""

import re

_URL = r"[\w+]+://(?:[^/]*@)?([^/:]*)(?::\d+)?(.*)"
#: `user@host:path`. A single letter before the colon is a Windows drive.
_SCP_ADDRESS = r"(?:[^/@]*@)?([^/:]{2,}):(.*)"


def plain_remote(url: str) -> str:
    """Return `host/path` without credentials, which is equal for SSH and HTTPS addresses."""
    address = None
    if "://" in url:
        address = re.match(_URL, url)
    elif ":" in url:
        address = re.match(_SCP_ADDRESS, url)
    if address:
        url = f"{address[1].lower()}/{address[2].lstrip('/')}"
    return url.rstrip("/").removesuffix(".git").rstrip("/")
