"""Typed columns to the matrix that is clustered, with a module for each kind of column."""
