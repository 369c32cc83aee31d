"""Tells the participant of a trial from bystanders."""

from collections.abc import Sequence

from social_metrics.core.settings import Settings
from social_metrics.metrics.encounter import Encounter

_STANDING = ("standing_person", "both_standing")
_NO_PASS = ("following", "unknown")
_CLOSE_CALL = 0.5  # m between the least distances of two candidates


def participant_encounter(
    encounters: Sequence[Encounter], settings: Settings, chosen: str | None = None
) -> tuple[Encounter | None, str | None]:
    """The encounter that a rating refers to, and a remark if another person's is nearly as likely.

    Of those who come near, someone who walks past the robot goes before someone who stands, and both go before someone
    who keeps it company, as its operator does. Among equals the nearest is taken.
    """

    def rank(encounter: Encounter) -> tuple[bool, int]:
        role = 2 if encounter.kind in _NO_PASS else 1 if encounter.kind in _STANDING else 0
        return encounter.min_distance > settings.encounters.near, role

    candidates = [encounter for encounter in encounters if chosen in (None, encounter.person)]
    candidates.sort(key=lambda encounter: (rank(encounter), encounter.min_distance))
    if not candidates:
        return None, None
    best = candidates[0]
    rival = next((encounter for encounter in candidates if encounter.person != best.person), None)
    if rival and rank(rival) == rank(best) and rival.min_distance - best.min_distance < _CLOSE_CALL:
        return best, f"the participant is taken to be {best.person} but could be {rival.person}: see --participant"
    return best, None
