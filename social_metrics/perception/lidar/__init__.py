"""People in one cloud. `detector` runs `sweep`, `segmentation` and `shapes`, in that order."""
