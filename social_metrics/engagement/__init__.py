"""IM HERE: effort, focus, states, groups and goals."""
