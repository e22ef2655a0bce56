"""Cells to typed columns: numbers, dates, missing values, totals and roles."""
