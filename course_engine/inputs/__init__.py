"""Turn formulas, tables, arrays and options into checked numbers."""
