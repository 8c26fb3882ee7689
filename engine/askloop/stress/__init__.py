"""Hunting for failing or costly cases, shrinking them, and replaying episodes."""
