"""Engagement and groups after IM HERE (arXiv 2512.03828), whose sections and equations the modules cite.

Its four stages are `effort`, `focus` (two of them), and `goals` with `advice`. It gives no constants, so all are ours.
"""
