"""Types, frames, settings and errors that every part shares."""
