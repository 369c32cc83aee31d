"""The Benchmark of Interactive Safety (Wei and Liu, arXiv 1908.01883).

Vectors are (components, tunings, scenarios), so that a whole sweep advances in one step.
"""
