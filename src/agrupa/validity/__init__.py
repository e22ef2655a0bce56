"""Functions of rows, labels and memberships."""

from lazy_loader import attach_stub

# The names in __init__.pyi load on first use, so that scaling a column does not import Numba, SciPy and pandas.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
