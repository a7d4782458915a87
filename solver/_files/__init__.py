"""Our own files and printed tables: how they are written, and what they may replace."""
