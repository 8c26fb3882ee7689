def new() -> None:
    raise NotImplementedError


def check() -> None:
    raise NotImplementedError
