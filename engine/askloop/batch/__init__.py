"""Batches: from options and batch files to a plan, and from a plan to a run folder."""
