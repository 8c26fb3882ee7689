"""The built-in solvers, as coroutines."""
