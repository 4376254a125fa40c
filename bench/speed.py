"""Times our tool beside stock Callgrind on the same core, and prints the ratios as Markdown.

Times are the CPU seconds of the whole process, the least of --runs. The two sides take turns, since
a shared machine changes its pace from one minute to the next. Examples:
    make bench
    make bench BENCH_FLAGS='--modes calls,caches --programs gzip,true'
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from support.build import SHARED, SOURCE, Build, Command, current_build
from support.compiler import Compiler
from support.runner import ENVIRONMENT

ESTIMATE = "--cycle-estimation=yes"
FULL = "--cycle-estimation=full"
SIMULATE = "--cache-sim=yes --branch-sim=yes"
CI_FLAGS = (
    "--instr-atstart=no --cache-sim=yes --I1=32768,8,64 --D1=32768,8,64 --LL=8388608,16,64"
    " --collect-systime=nsec --compress-strings=no --combine-dumps=yes --dump-line=no"
)


@dataclass(frozen=True)
class Mode:
    flags: str
    baseline_flags: str
    bar: float  # the least speed-up that is acceptable
    baseline: str = "stock"  # or "ours"
    programs: tuple[str, ...] = ()  # if it does not run the usual ones


def like_stock(flags: str, bar: float = 2, programs: tuple[str, ...] = ()) -> Mode:
    return Mode(f"{ESTIMATE} {flags}", flags, bar, programs=programs)


MODES = {
    "calls": like_stock("", bar=3),
    "caches": like_stock(SIMULATE, bar=4),
    "full": Mode(FULL, SIMULATE, bar=2),
    "ci": like_stock(CI_FLAGS, programs=("regions",)),
    "cache-sim": like_stock("--cache-sim=yes"),
    "branch-sim": like_stock("--branch-sim=yes"),
    "write-back": like_stock("--simulate-wb=yes"),
    "prefetch": like_stock("--simulate-hwpref=yes"),
    "cacheuse": like_stock("--cacheuse=yes"),
    "jumps": like_stock("--dump-instr=yes --collect-jumps=yes"),
    "system": like_stock("--collect-bus=yes --collect-systime=nsec"),
    "threads": like_stock("--separate-threads=yes"),
    "callers": like_stock("--separate-callers=3"),
    "recursion": like_stock("--separate-recs=10"),
    "skips": like_stock("--fn-skip=*alloc* --skip-plt=no --skip-direct-rec=yes"),
    "toggle": like_stock("--toggle-collect=*alloc"),
    "dumps": like_stock("--dump-every-bb=2000000 --combine-dumps=yes"),
    "timeline": Mode(f"{FULL} --timeline=yes", FULL, bar=1 / 1.10, baseline="ours"),
    "branches": Mode(f"{FULL} --collect-branches=yes", FULL, bar=1 / 1.25, baseline="ours"),
}

PERL = r'my %h; $h{join "", reverse split //, $_ * 7919 % 30011}++ for 1..60000; print scalar %h'
Programs = dict[str, Callable[[], list[str | Path]]]  # built when first needed


def own_programs(cc: Compiler) -> Programs:
    return {
        "true": lambda: ["/usr/bin/true"],
        "words": lambda: [cc(SOURCE / "examples/words.c", "-O2")],
        "matrix": lambda: [cc(SOURCE / "bench/programs/matrix.c", "-O3")],
        "containers": lambda: [cc("containers.cc", "-O2"), "200"],
        "workers": lambda: [cc("workers.c", "-O2"), "200"],
        "perl": lambda: ["/usr/bin/perl", "-e", PERL],
        "regions": lambda: [
            sys.executable,
            SOURCE / "bench/programs/regions.py",
            cc("requests.c", "-shared", "-fPIC"),
        ],
    }


def shared_programs(directory: Path) -> Programs:
    workloads = SHARED / "workloads"
    if not workloads.is_dir():
        print(f"Skipped: the workloads of {workloads}, which is absent.")
        return {}

    def prepare(command: str) -> Callable[[], list[str | Path]]:
        def with_inputs() -> list[str | Path]:
            if not (directory / "big.txt").exists():
                subprocess.run([sys.executable, workloads / "make-inputs", directory], check=True)
            return [*shlex.split(command)]

        return with_inputs

    programs = {}
    for row in (workloads / "programs.tsv").read_text().splitlines():
        name, command = row.split("\t")
        if Path(command.split()[0]).exists():
            programs[name] = prepare(command)
        else:
            print(f"Skipped: {name}, since {command.split()[0]} is absent.")
    return programs


class Usage(NamedTuple):
    seconds: float
    mebibytes: float


class Meter:
    def __init__(self, build: Build, programs: Programs, directory: Path, runs: int) -> None:
        self._commands = {"ours": build.ours(), "stock": build.stock()}
        self._programs = programs
        self._directory = directory
        self._runs = runs

    def compare(self, mode: Mode, program: str) -> list[Usage]:
        """Under --tool=none, the mode's baseline, and the mode."""
        callgrind = "--tool=callgrind --callgrind-out-file=out"
        sides = [
            ("stock", "--tool=none"),
            (mode.baseline, f"{callgrind} {mode.baseline_flags}"),
            ("ours", f"{callgrind} {mode.flags}"),
        ]
        argv = self._programs[program]()
        rounds = [
            [self._run(self._commands[side], [*flags.split(), *argv]) for side, flags in sides]
            for _ in range(self._runs)
        ]
        return [min(usages) for usages in zip(*rounds, strict=True)]

    def _run(self, command: Command, arguments: list[str | Path]) -> Usage:
        log = self._directory / "log"
        with log.open("w") as errors:
            process = subprocess.Popen(
                [*command.argv, *arguments],
                cwd=self._directory,
                env=ENVIRONMENT | dict(command.env),
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            sys.exit(f"{process.args!r} failed:\n{log.read_text()}")
        return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def print_row(*cells: str) -> None:
    print(f"| {cells[0]:<10} |", *(f"{cell:>10} |" for cell in cells[1:]), flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row("-" * 10, *["-" * 9 + ":"] * (len(cells) - 1))


def time_mode(meter: Meter, name: str, programs: Iterable[str]) -> list[str]:
    """Prints a mode's table, and returns its row of the summary."""
    mode = MODES[name]
    print(f"\n## {name}: `{mode.flags.strip()}` beside {mode.baseline} `{mode.baseline_flags}`")
    print_heading("program", "none s", "baseline s", "ours s", "speed-up", "ours MiB", "memory")
    speedups, memory = [], []
    for program in programs:
        none, baseline, ours = meter.compare(mode, program)
        speedups.append(baseline.seconds / ours.seconds)
        memory.append(ours.mebibytes / baseline.mebibytes)
        seconds = (f"{usage.seconds:.2f}" for usage in (none, baseline, ours))
        ratios = f"{speedups[-1]:.2f}x", f"{ours.mebibytes:.0f}", f"{memory[-1]:.2f}x"
        print_row(program, *seconds, *ratios)
    # `true` is start-up alone: it must not be slower, but has no place in the mean.
    averaged = [s for program, s in zip(programs, speedups, strict=True) if program != "true"]
    mean = geometric_mean(averaged or speedups)
    ratios_row = (f"{ratio:.2f}x" for ratio in (mean, mode.bar, min(speedups), max(memory)))
    return [name, *ratios_row, "met" if mean >= mode.bar else "MISSED"]


def chosen(text: str, known: Iterable[str]) -> list[str]:
    names = text.split(",") if text else []
    if unknown := set(names) - set(known):
        sys.exit(f"unknown: {', '.join(unknown)}; known: {', '.join(known)}")
    return names


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--modes", default="", help=f"some of {', '.join(MODES)}")
    parser.add_argument("--programs", default="", help="names, with commas between")
    parser.add_argument("--runs", type=int, default=1, help="of each command (default: 1)")
    options = parser.parse_args()

    build = current_build()
    with tempfile.TemporaryDirectory() as temporary:
        directory = Path(temporary)
        programs = shared_programs(directory) | own_programs(Compiler(build, directory))
        meter = Meter(build, programs, directory, options.runs)
        selected = chosen(options.programs, programs) or [p for p in programs if p != "regions"]
        print(f"# Speed on Valgrind {build.stock_version}")
        summary = [
            time_mode(meter, name, MODES[name].programs or selected)
            for name in chosen(options.modes, MODES) or MODES
        ]
    print("\n## Summary (the mean is geometric, and leaves out `true`)")
    print_heading("mode", "mean", "bar", "least", "top memory", "verdict")
    for row in summary:
        print_row(*row)


if __name__ == "__main__":
    main()
