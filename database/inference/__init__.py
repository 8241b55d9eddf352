"""What a column is and what it is for."""
