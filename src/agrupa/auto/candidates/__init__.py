"""The families of model that propose partitions, a module for each."""
