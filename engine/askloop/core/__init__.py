"""The dialogue: one interactor, one solver, two channels and a verdict. Start at `episode`."""
