"""What the user gives a bound, validated: variables, differences, values and options."""
