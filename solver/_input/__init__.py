"""Files and other libraries' objects, on their way in."""
