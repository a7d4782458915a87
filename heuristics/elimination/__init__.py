"""Ordered blocks of small elimination value."""
