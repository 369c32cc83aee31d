"""Path scores, the cost map, the speed limit and the legibility frontier."""
