"""Questions about runs: which episodes, which solver is better, and the report."""
