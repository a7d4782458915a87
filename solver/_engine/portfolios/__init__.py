"""The methods that combine others. Each decides what runs when, and for how long."""
