"""Encounters, conflict, comfort, the classic metrics and legibility."""
