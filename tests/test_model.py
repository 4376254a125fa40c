"""Cy through the tool. tests/unit/pipeline_test.c has the mechanisms one by one."""

import pytest

FULL = "--cycle-estimation=full"
CAUSES = ("CyUse", "CyDep", "CyFe", "CyBr", "CyMem")
ROUNDS = 100000


@pytest.fixture
def program(cc):
    return cc("bottlenecks.c", "-O2", "-static", "-pthread")


def per_round(cost, event="Cy"):
    return cost[event] / 100 / ROUNDS


@pytest.mark.portable
def test_each_cause_falls_on_its_function(ours, program, build):
    part = ours(FULL, program).part
    chain, chase, guess = map(part.self_cost, ("chain", "chase", "guess"))
    multiply, last_level, penalty = {"amd64": (3, 50, 16), "arm64": (4, 80, 10)}[build.arch]
    assert per_round(chain) == pytest.approx(2 * multiply, rel=0.02)
    assert chain["CyDep"] > 0.75 * chain["Cy"]
    assert 0.7 * last_level < per_round(chase, "CyMem") < last_level + 7
    # Half of the guesses are wrong, and each waits for a load before the penalty starts.
    assert penalty / 2 < per_round(guess, "CyBr") < (penalty + 8) / 2
    for cost in part.sites.values():
        assert cost["Cy"] == sum(cost[cause] for cause in CAUSES)


@pytest.mark.portable
def test_a_toggle_changes_no_cost(ours, program):
    whole = ours(FULL, program).part.self_cost("guess")
    assert ours(FULL, "--toggle-collect=guess", program).part.totals == whole


@pytest.mark.portable
def test_dumps_change_no_cost(ours, program):
    whole = ours(FULL, program).part.self_cost("chase")["Cy"]
    parts = ours(FULL, "--dump-every-bb=30000", program).parts
    shares = [part.functions().get("chase", {"Cy": 0})["Cy"] for part in parts]
    assert max(shares) < sum(shares) == whole


@pytest.mark.x86
def test_the_cpu_chooses_the_description(ours, program):
    """Skylake has four dispatch slots, and Zen 3 six."""
    narrow, wide = (
        ours(FULL, f"--cpu={cpu}", program).part.self_cost("chain")["CyUse"]
        for cpu in ("skylake", "znver3")
    )
    assert narrow / wide == pytest.approx(6 / 4, rel=0.02)


@pytest.mark.portable
def test_a_prefetch_hides_the_miss(ours, cc):
    part = ours(FULL, cc("operands.c", "-O2", "-static")).part
    assert per_round(part.self_cost("unprefetched")) > 30
    assert per_round(part.self_cost("prefetched")) < 15


@pytest.mark.portable
def test_a_division_takes_longer_for_a_longer_quotient(ours, cc, build):
    part = ours(FULL, cc("operands.c", "-O2", "-static")).part
    small, large = (per_round(part.self_cost(f"{size}_quotients")) for size in ("small", "large"))
    bits_a_cycle = {"amd64": 9, "arm64": 4}[build.arch]
    assert large - small == pytest.approx(60 // bits_a_cycle, abs=0.05)


def test_a_load_that_only_feeds_a_prefetch_stays_uncounted(ours, stock, cc):
    program = cc("operands.c", "-O2", "-static")
    mine, theirs = (
        run.part.self_cost("prefetched")
        for run in (ours(FULL, "--cache-sim=yes", program), stock("--cache-sim=yes", program))
    )
    assert mine["Dr"] == theirs["Dr"]
    assert mine["D1mr"] == pytest.approx(theirs["D1mr"], rel=0.01)
