"""From a file to a table, from a table to a matrix, and back to a file."""
