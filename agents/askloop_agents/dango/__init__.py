"""Solvers of Super Dango Maker."""

from askloop_agents.dango.bisection import textbook

best = textbook

__all__ = ["best", "textbook"]
