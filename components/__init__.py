"""Figures, cards and grids: values in, components out."""
