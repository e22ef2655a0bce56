"""Compare methods on a table, and rerun the published studies."""
