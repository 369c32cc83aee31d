"""What the nodes, the launch files and the live commands share."""
