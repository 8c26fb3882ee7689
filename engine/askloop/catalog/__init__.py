"""From the names and paths that users give to problems, solvers and cases."""
