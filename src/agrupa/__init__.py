"""Find the groups in a table: how many, which rows, why, and whether to believe them."""

from lazy_loader import attach_stub

__version__ = "0.1.0"

# The public names are in __init__.pyi. Each loads on first use: scikit-learn and Numba take a second to import.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
