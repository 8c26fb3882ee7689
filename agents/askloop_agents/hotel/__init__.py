"""Agents for Hotel."""

from askloop_agents.hotel.agent import best
from askloop_agents.hotel.editorial import textbook

__all__ = ["best", "textbook"]
