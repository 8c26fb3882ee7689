"""Outside interactors, and the package formats that they come in."""
