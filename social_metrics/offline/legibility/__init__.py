"""Files for `social-metrics legibility`: paths and proposals in, prompts and figures out."""
