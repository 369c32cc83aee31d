"""The release, whether ROS is there, and known ways in which the installed packages break each other."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from social_metrics.core.errors import SocialMetricsError

VERSION = "0.1.0"  # as in package.xml


def _version(package: str) -> str:
    # Slow to import, and needed only when something is wrong.
    from importlib import metadata

    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""


def _release(package: str) -> tuple[int, ...]:
    return tuple(int(part) for part in _version(package).split(".")[:2] if part)


def numpy_clash() -> str | None:
    """The cause and the remedy if numpy is too new for the packages beside it."""
    numpy = _release("numpy")
    # For each package: its first release that works with the numpy release named after it.
    for package, mended_in, breaking_numpy in (("scipy", (1, 13), (2, 0)), ("transforms3d", (0, 4), (1, 24))):
        if numpy >= breaking_numpy and (_release(package) or mended_in) < mended_in:
            return (
                f"numpy {_version('numpy')} is too new for {package} {_version(package)} "
                "(installing pyzed 5 does this); run 'pip uninstall numpy' to get the system's back, "
                "and give pyzed an environment of its own"
            )
    return None


def wrong_pyzed() -> str | None:
    """The cause and the remedy if the `pyzed` here is PyPI's, an unrelated single module."""
    spec = find_spec("pyzed")
    if spec is None or spec.submodule_search_locations is not None:
        return None
    return "the installed pyzed is PyPI's, not Stereolabs'; run 'pip uninstall pyzed', then the SDK's get_python_api.py"


@contextmanager
def explained_imports() -> Iterator[None]:
    """Turns the obscure failure of an import under the wrong numpy into its cause."""
    try:
        yield
    except (ImportError, ValueError, AttributeError) as error:
        if clash := numpy_clash():
            raise SocialMetricsError(clash) from error
        raise


def require_ros(what: str) -> None:
    """For the few commands that talk to a live graph."""
    if find_spec("rclpy") is None or find_spec("social_metrics.msg") is None:
        raise SocialMetricsError(
            f"{what} needs ROS 2 and this package's messages; source the workspace that holds it, or use ./dev"
        )
