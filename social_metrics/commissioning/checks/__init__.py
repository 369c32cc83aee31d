"""The pre-flight check: what was heard on the sensor topics, and what is wrong with it."""
