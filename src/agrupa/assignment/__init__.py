"""From any method's groups to each row's label, confidence and outlier flag."""
