"""The public Python functions and types."""
