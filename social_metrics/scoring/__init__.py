"""From bags and track tables to a folder of results."""
