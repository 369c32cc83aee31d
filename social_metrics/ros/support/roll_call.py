"""Notices that another node has died, which that node cannot say itself."""

from social_metrics.core.health import Finding, Level

_SILENCE = 2.5  # s: two reports in a row have failed to come
_START_UP = 20.0  # s that a node may take to send its first report


class RollCall:
    """Watches the nodes whose names are given, separated by commas. Times are those of a steady clock."""

    def __init__(self, namespace: str, names: str, now: float) -> None:
        self._due = {f"{namespace.rstrip('/')}/{name}": now + _START_UP for name in names.split(",") if name}

    def note(self, node: str, now: float) -> None:
        if node in self._due:
            self._due[node] = now + _SILENCE

    def findings(self, now: float) -> list[Finding]:
        return [
            Finding(node, Level.ERROR, f"the node {node} has died or hangs; see its log, and restart it")
            if now > due
            else Finding(node, Level.OK, "running")
            for node, due in self._due.items()
        ]
