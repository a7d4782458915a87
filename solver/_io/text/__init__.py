"""From bytes to lines, cells, numbers and names."""
