"""Ready-made batch files. The first line of each describes it in `askloop list`."""
