"""People over time. `tracker` predicts, and then runs `association`, `confirmation` and `reidentification`."""
