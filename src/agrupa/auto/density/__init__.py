"""Groups of any shape: cut a sample into too many components, and join those that nothing separates."""
