"""Known ways in which the installed packages break each other."""

from importlib import metadata


def _release(package: str) -> tuple[int, ...] | None:
    try:
        return tuple(int(part) for part in metadata.version(package).split(".")[:2])
    except metadata.PackageNotFoundError:
        return None


def numpy_clash() -> str | None:
    """The cause and the remedy if numpy is too new for the packages beside it."""
    numpy = _release("numpy") or ()
    # For each package: its first release that works with the numpy release named after it.
    for package, mended_in, breaking_numpy in (("scipy", (1, 13), (2, 0)), ("transforms3d", (0, 4), (1, 24))):
        if numpy >= breaking_numpy and (_release(package) or mended_in) < mended_in:
            return (
                f"numpy {metadata.version('numpy')} is too new for {package} {metadata.version(package)} "
                "(installing pyzed 5 does this); run 'pip uninstall numpy' to get the system's back, "
                "and give pyzed an environment of its own"
            )
    return None
