"""Blocks of independent sources: finding them, and checking them."""
