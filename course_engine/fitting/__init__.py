"""The arithmetic of least squares: one fit, its held-out errors, and searches among its terms."""
