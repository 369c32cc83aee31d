"""Failures that are expected, and so reach the user as one line instead of a traceback."""

import difflib
import errno
from collections.abc import Iterable

_REMEDIES = {
    errno.EISDIR: "give the name of a file",
    errno.EACCES: "check the permissions",
    errno.EROFS: "write to another disk",
    errno.ENOSPC: "free some space, and run the command again",
}


class SocialMetricsError(Exception):
    """Bad input or a bad set-up. The text names the input, the cause and the remedy."""


class MalformedMessage(SocialMetricsError):
    """One message cannot be used. Whoever reads a stream counts it and carries on."""


def explained(error: OSError) -> str:
    """The file, the cause and the remedy."""
    if not error.filename:
        return str(error)
    return f"{error.filename}: {error.strerror}; {_REMEDIES.get(error.errno or 0, 'check the path')}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one."""
    nearest = difflib.get_close_matches(name, list(known), n=1, cutoff=0.0)
    return f"did you mean '{nearest[0]}'?" if nearest else "none is defined"
