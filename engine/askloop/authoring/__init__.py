"""Starting a problem or a solver, and checking a problem."""
