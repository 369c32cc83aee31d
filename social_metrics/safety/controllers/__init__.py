"""Energy-function safe controllers (Wei and Liu, arXiv 1908.01883).

A vector has its components on the first axis. Further axes are a batch, and broadcast.
"""
