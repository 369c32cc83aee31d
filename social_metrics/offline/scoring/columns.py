"""The columns of the result tables. A new one goes at the end; changing one needs a new `FORMAT_VERSION`."""

from social_metrics.metrics.encounter import ENCOUNTER_COLUMNS as _OF_AN_ENCOUNTER

# The columns of a trial that repeat its participant's encounter, and their names in encounters.csv.
OF_THE_PARTICIPANT = {
    "participant_id": "person",
    "kind": "kind",
    "intensity": "intensity",
    "responsibility_robot": "responsibility_robot",
    "responsibility_human": "responsibility_human",
    "robot_speed": "robot_speed",
    "participant_min_distance": "min_distance",
    "lateral_distance": "lateral_distance",
    "max_curvature": "max_curvature",
    "min_pttc": "min_pttc",
    "distance_at_min_pttc": "distance_at_min_pttc",
    "comfort_score": "comfort_score",
    "comfortable": "comfortable",
    "comfortable_by_distance": "comfortable_by_distance",
    "comfortable_by_pttc": "comfortable_by_pttc",
    "flags": "flags",
    "undefined": "reasons",
}

TRIAL_COLUMNS = (
    *("trial", "duration", "path_length", "mean_speed", "min_distance", "bis_safety", "status", "reasons", "notes"),
    *("mode", "source", "t_start"),
    *OF_THE_PARTICIPANT,
    *("people", "encounters", "conflicts", "contacts", "clearing_distance", "mean_intensity"),
    *("mean_responsibility_robot", "mean_responsibility_human", "mean_comfort_score", "comfortable_share"),
    *("max_speed", "mean_acceleration", "max_acceleration", "mean_jerk", "max_jerk"),
    *("space_violation_rate", "collision_index", "min_ttc", "projected_path_duration"),
    *("time_intimate", "time_personal", "time_social"),
    *("group_intrusion", "max_group_intrusion", "time_in_o_space", "time_in_p_space", "time_engaged"),
    *("stops", "fault_stops", "stop_time"),
    *("legibility", "time_to_confidence", "cost_ratio", "obstacle_clearance", "keep_out_entries", "reached_goal"),
)

ENCOUNTER_COLUMNS = ("trial", *_OF_AN_ENCOUNTER, "is_participant", "status", "mode")

STEP_COLUMNS = (
    *("t", "id", "x", "y", "vx", "vy", "distance", "pdce", "ttce", "potential", "potential_std"),
    *("contribution_robot", "contribution_human", "pttc"),
)
