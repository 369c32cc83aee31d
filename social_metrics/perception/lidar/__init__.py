"""People in one cloud. `detector` runs `sweep`, `segmentation`, `shapes` and `person_score`, in that order."""
