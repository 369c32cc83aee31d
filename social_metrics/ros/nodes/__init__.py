"""One module a node, named as its executable. Its `NODE` is the class to start."""
