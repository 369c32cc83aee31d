"""The columns of a results folder that `study` and `compare` use, each with its label for a figure."""

# Of the whole trial.
TRIAL_MEASURES = {
    "duration": "duration (s)",
    "path_length": "path length (m)",
    "mean_speed": "mean speed (m/s)",
    "stops": "guard stops",
    "stop_time": "time stopped (s)",
    "min_distance": "least distance (m)",
    "bis_safety": "BIS safety",
    "space_violation_rate": "space violation rate",
    "legibility": "legibility",
}
# Of its encounter with the participant.
ENCOUNTER_MEASURES = {
    "intensity": "conflict intensity (s)",
    "responsibility_robot": "robot's responsibility",
    "responsibility_human": "person's responsibility",
    "lateral_distance": "lateral distance (m)",
    "min_pttc": "least PTTC (s)",
    "comfort_score": "comfort score E",
    "comfortable": "predicted comfortable",
    "contact": "contact",
}
MEASURES = (*TRIAL_MEASURES, *ENCOUNTER_MEASURES, "rating")
LABELS = {
    **TRIAL_MEASURES,
    **ENCOUNTER_MEASURES,
    "rating": "rating",
    "robot_speed": "robot speed (m/s)",
    "max_curvature": "greatest curvature (1/m)",
    "distance_at_min_pttc": "distance at least PTTC (m)",
}
