"""Compiled loops, and the loop over chunks that runs them on every core."""
