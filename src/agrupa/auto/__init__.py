"""Clustering that chooses the number of groups."""
