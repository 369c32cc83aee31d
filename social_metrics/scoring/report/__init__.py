"""report.html: one file that needs no network. Its template, style and script are in resource/report."""
