"""Bytes to blocks of cells and back, a module for each format. Nothing here knows of clustering."""
