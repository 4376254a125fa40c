"""Finds which of Zen's vector pipes each register form uses, and lists the table's mistakes.

A form is timed alone, and beside two instructions that fill one pair of pipes."""

import argparse
from collections import defaultdict
from itertools import combinations
from math import log
from pathlib import Path

import llvm
from costs import Pricer, Work, port_bound
from cpus import CPUS
from forms import list_forms
from llvm import Ports
from measure import time_snippets
from overrides import read_overrides
from snippets import Snippet, generic_snippets

PIPES = ("FP0", "FP1", "FP2", "FP3")
FILLERS = {
    Ports(["FP0", "FP1"]): "vmulpd xmm14, xmm12, xmm13",
    Ports(["FP2", "FP3"]): "vaddpd xmm14, xmm12, xmm13",
    Ports(["FP1", "FP2"]): "vpermilps xmm14, xmm12, 1",
    Ports(["FP0", "FP3"]): "vpmullw xmm14, xmm12, xmm13",
}
CANDIDATES: list[Work] = [
    {Ports(pipes): count}
    for count in (1, 2)
    for size in range(1, len(PIPES) + 1)
    for pipes in combinations(PIPES, size)
]
TOLERANCE = 0.12


def trials(alone: Snippet) -> list[Snippet]:
    beside = (
        tuple(line for own in alone.body for line in (own, filler, filler))
        for filler in FILLERS.values()
    )
    return [alone, *(Snippet(alone.form, "tp", body, alone.count, alone.setup) for body in beside)]


def misfit(work: Work, times: list[float]) -> float:
    expected = [port_bound(work), *(port_bound(work, {pair: 2}) for pair in FILLERS)]
    return max(abs(log(time / cycles)) for time, cycles in zip(times, expected, strict=True))


def spelling(work: Work) -> str:
    return "+".join(f"{count:g}*{'|'.join(sorted(ports))}" for ports, count in work.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lister", type=Path, help="the list-forms program")
    parser.add_argument("runner", type=Path, help="the run-snippets program")
    arguments = parser.parse_args()

    cpu = next(cpu for cpu in CPUS if cpu.name == "znver3")
    texts = llvm.assembly(cpu.isa, list_forms(arguments.lister.resolve(), cpu.isa))
    pricer = Pricer(cpu, llvm.model(cpu, texts), list(texts), read_overrides())
    chosen = []
    for form in texts:
        cost, snippets = pricer.cost(form), generic_snippets(form)
        if cost and snippets and "vector" in form.traits and not (form.loads or form.store_size):
            work = {ports: busy for _, ports, busy in cost.uses}
            if work:
                chosen.append((form, work, trials(snippets[0])))
    timings = time_snippets(arguments.runner.resolve(), [s for *_, each in chosen for s in each])

    wrong = defaultdict(list)
    for form, work, snippets in chosen:
        if all(snippet in timings for snippet in snippets):
            times = [timings[snippet] for snippet in snippets]
            fit, best = min((misfit(c, times), index) for index, c in enumerate(CANDIDATES))
            if fit < TOLERANCE < misfit(work, times):
                wrong[spelling(CANDIDATES[best])].append(form.name)
    for ports, names in sorted(wrong.items()):
        print(f"{ports}: {'; '.join(names)}")
    print(f"{sum(map(len, wrong.values()))} of {len(chosen)} forms are listed")


if __name__ == "__main__":
    main()
