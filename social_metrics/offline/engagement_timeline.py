"""The report's timeline of engagement: a lane for each person, and the robot's intrusion on groups."""

from matplotlib.axes import Axes
from matplotlib.patches import Patch

from social_metrics.engagement.summary import EngagementSummary
from social_metrics.offline.figures import COLOURS, literal

_STATE_COLOURS = {"passive": "#d9d9d9", "requested": COLOURS[4], "buildup": COLOURS[1], "engaged": COLOURS[2]}
_GROUP_COLOUR, _INTRUSION_COLOUR = COLOURS[0], COLOURS[3]
_MOST_LANES = 16


def draw_timeline(axes: Axes, summary: EngagementSummary, t0: float) -> None:
    """Time is counted from `t0`. Of a crowd, it shows those who had most to do with the robot or a group."""
    interest = {spell.id: [0.0, 0.0] for spell in summary.states}
    for rank, spells in enumerate((summary.states, summary.groups)):
        for spell in spells:
            interest[spell.id][rank] += (spell.end - spell.start) * (spell.label != "passive")
    shown = sorted(interest, key=interest.__getitem__, reverse=True)[:_MOST_LANES]
    names = [name for name in interest if name in shown]
    for lane, name in enumerate(names, start=1):
        states = [spell for spell in summary.states if spell.id == name]
        bars = [(spell.start - t0, spell.end - spell.start) for spell in states]
        axes.broken_barh(bars, (lane - 0.35, 0.5), facecolors=[_STATE_COLOURS[spell.label] for spell in states])
        bars = [(spell.start - t0, spell.end - spell.start) for spell in summary.groups if spell.id == name]
        axes.broken_barh(bars, (lane + 0.2, 0.14), facecolors=_GROUP_COLOUR)
    axes.axhline(0.4, color=_STATE_COLOURS["passive"], linewidth=0.8)
    axes.fill_between(summary.t - t0, 0.4, 0.4 - 0.9 * summary.intrusion, color=_INTRUSION_COLOUR, linewidth=0)
    axes.set_yticks(range(len(names) + 1))
    axes.set_yticklabels(["intrusion", *map(literal, names)])
    axes.set_ylim(len(names) + 0.6, -0.6)
    axes.set_xlabel("time (s)")
    axes.set_ylabel("person" if len(names) == len(interest) else f"{len(names)} of {len(interest)} people")
    key = [
        Patch(color=colour, label=label) for label, colour in {**_STATE_COLOURS, "in a group": _GROUP_COLOUR}.items()
    ]
    axes.legend(
        handles=key,
        ncol=len(key),
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        frameon=False,
        fontsize="small",
        handlelength=1,
        columnspacing=1,
    )
