"""How each language is compiled, and how it flushes."""

import os
import shlex
from dataclasses import dataclass
from pathlib import PurePath


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: tuple[str, ...]
    flush: str
    compiler: str = ""
    variable: str = ""  # the environment variable that names another compiler
    flags: str = ""

    def compile_command(self) -> list[str]:
        return shlex.split(f"{os.environ.get(self.variable) or self.compiler} {self.flags}")


C = Language("C", (".c",), "fflush(stdout)", "gcc", "CC", "-O2 -std=gnu17")
CPP = Language(
    "C++",
    (".cpp", ".cc", ".cxx", ".c++", ".C"),
    "std::endl, std::cout.flush() or fflush(stdout)",
    "g++",
    "CXX",
    "-O2 -std=gnu++20",
)
RUST = Language("Rust", (".rs",), "out.flush()", "rustc", "RUSTC", "-O --edition=2021")
JAVA = Language("Java", (".java",), "out.flush()", "javac", "JAVAC", "-encoding UTF-8")
PYTHON = Language("Python", (".py",), "print(..., flush=True) or sys.stdout.flush()")
LANGUAGES = (C, CPP, RUST, JAVA, PYTHON)


def language_of(path: str | PurePath) -> Language | None:
    suffix = PurePath(path).suffix
    return next((language for language in LANGUAGES if suffix in language.suffixes), None)


def flush_hint(language: Language | None) -> str:
    how = language.flush if language else "fflush(stdout), std::endl, out.flush() or flush=True"
    return f"flush the output after each line, with {how}"
