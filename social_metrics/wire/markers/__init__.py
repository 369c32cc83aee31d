"""What RViz shows: one namespace a layer, drawn from the latest message of each topic."""
