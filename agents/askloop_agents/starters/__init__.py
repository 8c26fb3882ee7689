"""What `askloop new` writes: for each problem, a plain solver as an agent and as two programs."""
