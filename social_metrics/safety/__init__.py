"""The guard's logic and the safe controllers."""
