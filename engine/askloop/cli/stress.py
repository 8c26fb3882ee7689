def stress() -> None:
    raise NotImplementedError
