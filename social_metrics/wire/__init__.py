"""Messages to core types, and core types to message fields."""
