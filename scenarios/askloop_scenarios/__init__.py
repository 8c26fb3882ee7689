"""The built-in problems, and ready-made batch files."""
