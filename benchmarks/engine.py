"""The engine's speed and memory, as ratios within one run.

    python benchmarks/engine.py [MEASURE]...

Run it on a quiet machine. `password` needs problemtools and BAPCtools on the PATH.
"""

import contextlib
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from importlib import resources
from pathlib import Path

import peers
import queries
from measuring import ASKLOOP, best_of, peak_mib, seconds

Row = tuple[str, str, str, str]  # the measure, its target, the figure, and what that came from
BARRIER = Path(__file__).resolve().with_name("barrier.py")


def hotel() -> Iterator[Row]:
    ours, *floors = queries.hotel_query()
    for send, floor in zip(("send", "send_nowait"), floors, strict=True):
        measure = f"Hotel query against a bare round trip with `{send}`"
        yield measure, "<= 2x", f"{ours / floor:.2f}x", f"{ours:.1f} / {floor:.1f} µs"


def password() -> Iterator[Row]:
    def rate(cases: int, solver: object) -> float:
        choice = ["--family", "random", "--param", "n=1000", "--cases", cases, "--solver", solver]
        return cases / best_of(2, partial(seconds, ASKLOOP, "run", "password", *choice))[0]

    if not peers.installed():
        yield "Password against other tools", "", "skipped", "they are not on the PATH"
        return
    seconds(ASKLOOP, "new", "program", solver := Path("sol.cpp").absolute())
    fastest = {}
    for language, validator in (("Python", "validator.py"), ("C++", "validator.cpp")):
        rates = peers.rates(solver, validator)
        fastest[language] = max(rates.values())
        parts = ", ".join(f"{tool} {figure:.1f}" for tool, figure in rates.items())
        yield f"Other tools, {language} interactor", "", f"{fastest[language]:.1f} cases/s", parts
    for name, given, cases, target in (
        ("C++ solver", solver, 5000, ">= 10x"),
        ("`best`", "best", 5000, ">= 40x"),
        ("C++ solver", solver, 200, ""),
        ("`best`", "best", 200, ""),
    ):
        ours = rate(cases, given)
        parts = f"{ours:,.0f} cases/s; {ours / fastest['C++']:.1f}x their C++ interactor"
        yield (
            f"Password, {name}, {cases:,} cases",
            target,
            f"{ours / fastest['Python']:.1f}x",
            parts,
        )


def dango() -> Iterator[Row]:
    ours, floor = queries.dango_query()
    parts = f"{ours:.1f} / {floor:.1f} µs"
    yield "Dango query against numpy alone", "<= 4x", f"{ours / floor:.2f}x", parts


def workers() -> Iterator[Row]:
    batch = [ASKLOOP, "run", "hotel", "--param", "n=500", "--cases", 420, "--jobs"]
    one, two = best_of(3, partial(seconds, *batch, 1), partial(seconds, *batch, 2))
    yield "Two workers against one", ">= 1.7x", f"{one / two:.2f}x", f"{one:.1f} / {two:.1f} s"


def crowd() -> Iterator[Row]:
    batch = (resources.files("askloop_scenarios.batches") / "swarm.toml").read_text()
    for problem in ("password", "hotel", "dango"):
        line = f'problem = "{problem}"'
        batch = batch.replace(line, f"{line}\nsolvers = '{BARRIER}:{problem}'")
    Path("crowd.toml").write_text(batch)
    peak = peak_mib(ASKLOOP, "run", "crowd.toml", "--wall-limit", 120)
    yield "10,000 episodes live at once", "< 512 MiB", f"{peak:.0f} MiB", "parent and worker"


def growth() -> Iterator[Row]:
    batch = [ASKLOOP, "run", "password", "--param", "n=6", "--cases"]
    few, many = peak_mib(*batch, 20_000), peak_mib(*batch, 200_000)
    parts = f"{many:.0f} / {few:.0f} MiB"
    yield "Memory at 200,000 episodes against 20,000", "<= 1.2x", f"{many / few:.2f}x", parts


def startup() -> Iterator[Row]:
    imports = partial(seconds, sys.executable, "-c", "import trio, structlog")
    ours, floor = best_of(10, partial(seconds, ASKLOOP, "--help"), imports)
    parts = f"{ours:.2f} / {floor:.2f} s"
    yield "`--help` against importing trio and structlog", "<= 2x", f"{ours / floor:.2f}x", parts


MEASURES = {m.__name__: m for m in (hotel, password, dango, workers, crowd, growth, startup)}


def main(names: list[str]) -> None:
    if not set(names) <= MEASURES.keys():
        sys.exit(f"{__doc__}\nMeasures: {', '.join(MEASURES)}")
    print("| Measure | Target | Reached | From |\n| --- | --- | --- | --- |")
    for name in names or MEASURES:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            for row in MEASURES[name]():
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
