"""The published methods, as scikit-learn estimators."""
