"""Programs: building them, running them under limits, and pumping their pipes."""
