"""Files and other libraries' objects on the way in, and printed tables on the way out."""
