"""From clouds and camera bodies to tracked people."""
