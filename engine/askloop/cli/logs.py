def logs() -> None:
    raise NotImplementedError
