"""Choosing the number of groups, and measuring stability."""
