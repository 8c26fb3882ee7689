"""The estimates, which make `best` cheap. Nothing here decides that a room is own or foreign."""
