"""Agents for Hotel."""

from askloop_agents.hotel.editorial import textbook

best = textbook

__all__ = ["best", "textbook"]
