"""Functions of rows, labels and memberships."""
