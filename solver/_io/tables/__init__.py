"""Graphs in tables: lists of edges and matrices, in files or frames."""
