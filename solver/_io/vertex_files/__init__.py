"""Files that give something for each vertex of a known graph."""
