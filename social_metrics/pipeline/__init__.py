"""The stages, composed once for nodes and commands alike."""
