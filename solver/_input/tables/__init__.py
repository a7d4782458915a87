"""Graphs in tables: lists of edges or neighbours, and matrices, in files or frames."""
