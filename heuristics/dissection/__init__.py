"""Nested dissection: separators become bags, and the rest lies in layers round them."""
