"""Sizes past which an input is refused, so that a broken file fails at once instead of filling the memory."""

MAX_COLUMNS = 50_000
MAX_CELL_BYTES = 1_000_000
MAX_ROW_BYTES = 1 << 26
MAX_UNPACKED_BYTES = 4_000_000_000
MAX_WORKBOOK_BYTES = 2_000_000_000
MAX_SHEET_CELLS = 100_000_000
MAX_SPARSE_CELLS = 5_000_000
MAX_MODEL_BYTES = 1_000_000_000


def check_limit(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise ValueError(f"{what} is over the limit of {limit:,}.")
