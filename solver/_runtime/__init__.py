"""What a method is given: its component, its budget, and threads and processes to run on."""
