"""What tests and benchmarks share: loaders of recordings, made-up worlds, and rigs that run stages and nodes."""
