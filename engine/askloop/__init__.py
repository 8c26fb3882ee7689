"""Run, stress-test and inspect solvers of interactive problems. These names are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from askloop.core.errors import InputError as InputError
    from askloop.core.fields import Fields as Fields
    from askloop.core.judge import Judge as Judge
    from askloop.core.messages import Rows as Rows
    from askloop.core.problem import Param as Param
    from askloop.core.problem import Problem as Problem
    from askloop.core.solver import Solver as Solver
    from askloop.core.verdicts import ProtocolError as ProtocolError
    from askloop.core.verdicts import Verdict as Verdict
    from askloop.core.verdicts import WrongAnswer as WrongAnswer
else:
    # Imported on first use, so that `askloop --help` does not wait for numpy and trio.
    _HOMES = {
        "Fields": "core.fields",
        "InputError": "core.errors",
        "Judge": "core.judge",
        "Param": "core.problem",
        "Problem": "core.problem",
        "ProtocolError": "core.verdicts",
        "Rows": "core.messages",
        "Solver": "core.solver",
        "Verdict": "core.verdicts",
        "WrongAnswer": "core.verdicts",
    }
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'askloop' has no attribute {name!r}")
        return getattr(import_module(f"askloop.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
