"""The deductions, which make `best` right."""
