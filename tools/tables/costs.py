"""Turns LLVM's schedules and the overrides into cost rows. Times are in cycles."""

import re
from dataclasses import dataclass

from cpus import Cpu
from forms import Form
from llvm import Model, Ports, Schedule
from overrides import Override

Work = dict[Ports, float]

MAX_PORT_USES = 6
PLACEHOLDER_LATENCY = 100  # LLVM's mark for microcode that it has no figures for
LONGEST_PIPELINED = 2  # a slower rate is put down to the microcode sequencer, not to a port
PORT_RATE_TOLERANCE = 1.1
SEQUENCER, DIVIDER, FP_DIVIDER = (Ports([name]) for name in ("Microcode", "Divider", "FPDivider"))
DIVIDERS = (DIVIDER, FP_DIVIDER)
OWN_UNITS = {"ToInteger": Ports(["ToInteger"])}  # that overrides name and LLVM lacks


@dataclass(frozen=True)
class Cost:
    throughput: float
    latency: float
    operation_latency: float
    per_repeat: float
    uops: int
    uses: tuple[tuple[str, Ports, float], ...]  # stage, ports, busy


def port_bound(*works: Work) -> float:
    """The fewest cycles in which the ports can do the work."""
    uses = [use for work in works for use in work.items()]
    sets = {first | second for first, _ in uses for second, _ in uses}
    return max(
        (sum(busy for ports, busy in uses if ports <= chosen) / len(chosen) for chosen in sets),
        default=0,
    )


def _scaled(work: Work, factor: float) -> Work:
    return {ports: busy * factor for ports, busy in work.items()}


def _paced(work: Work, rate: float) -> Work:
    """The work, changed as little as will make its ports allow the given rate."""
    bound = port_bound(work)
    if bound <= rate <= bound * PORT_RATE_TOLERANCE:
        return work
    if work and (rate < bound or rate <= LONGEST_PIPELINED):
        return _scaled(work, rate / bound)
    return work | {SEQUENCER: rate}


def _divided(work: Work, rate: float, form: Form, uops: int) -> Work:
    """A division holds its divider. LLVM often has it hold the port that it issued on instead."""
    issue = {ports: min(busy, uops) for ports, busy in work.items() if ports not in DIVIDERS}
    if port_bound(issue) > rate:
        issue = _paced(issue, rate)
    return issue | {FP_DIVIDER if "vector" in form.traits else DIVIDER: rate}


class Pricer:
    """The costs of one CPU."""

    def __init__(
        self, cpu: Cpu, model: Model, forms: list[Form], overrides: list[Override]
    ) -> None:
        self.cpu = cpu
        self.model = model
        self.changes: dict[str, dict[str, str]] = {form.name: {} for form in forms}
        for override in (override for override in overrides if cpu.name in override.cpus):
            covered = [form for form in forms if override.covers(form)]
            if not covered:
                raise SystemExit(f"{override.place}: no form matches")
            for form in covered:
                self.changes[form.name] |= override.changes

    def cost(self, form: Form) -> Cost | None:
        changes = self.changes[form.name]
        schedule = self.model.schedules.get(form.name)
        if not schedule and "lat" not in changes:
            return None
        schedule = schedule or Schedule(1, 0, {})

        operate, load, store = self._stages(form, schedule)
        if "ports" in changes:
            operate = self._work(changes["ports"].replace("+", " "))
        elif schedule.latency == PLACEHOLDER_LATENCY:
            operate = {SEQUENCER: float(changes.get("tp", PLACEHOLDER_LATENCY))}
        uops = int(changes.get("uops", self._slots(form, schedule, operate)))

        floor = max(port_bound(load, store), uops / self.cpu.width)
        throughput = max(port_bound(operate, load, store), floor)
        if "tp" in changes:
            throughput = max(float(changes["tp"]), port_bound(load, store))
        if "divide" in form.traits:
            operate = _divided(operate, throughput, form, uops)
        elif "tp" in changes and (operate or throughput > floor * PORT_RATE_TOLERANCE):
            operate = _paced(operate, float(changes["tp"]))

        operation_latency = float(changes.get("lat", self._operation_latency(form, schedule)))
        latency = operation_latency
        if form.load_size:
            latency += float(changes.get("load", self._load_latency(form, schedule)))
        elif form.store_size:
            latency = max(latency, 1)

        uses = [("LOAD", *use) for use in load.items()] + [("STORE", *use) for use in store.items()]
        tightest = sorted(operate.items(), key=lambda use: (-use[1] / len(use[0]), sorted(use[0])))
        uses += [("OPERATE", *use) for use in tightest]
        per_repeat = float(changes.get("each", 0))
        return Cost(
            throughput, latency, operation_latency, per_repeat, uops, tuple(uses[:MAX_PORT_USES])
        )

    def _work(self, text: str) -> Work:
        """Of text such as "2*p06 p1", or "none"."""
        work: Work = {}
        for use in text.replace("none", "").split():
            count, _, group = use.rpartition("*")
            ports = OWN_UNITS.get(group) or self.model.groups[group]
            work[ports] = work.get(ports, 0) + float(count or 1)
        return work

    def _stages(self, form: Form, schedule: Schedule) -> tuple[Work, Work, Work]:
        """The work of the operation, of the load and of the store."""
        cpu = self.cpu
        work: Work = dict(schedule.busy)
        is_vector = "vector" in form.traits and cpu.isa == "x86-64"
        load = self._work(cpu.vector_load if is_vector else cpu.load)
        store = self._work(cpu.vector_store if is_vector else cpu.store)
        accesses = form.loads or form.store_size
        memory_ports = Ports().union(*load, *store) if accesses else Ports()
        memory = {ports: busy for ports, busy in work.items() if ports & memory_ports}
        operate = {ports: busy for ports, busy in work.items() if ports not in memory}
        keeps_its_own = cpu.isa == "arm64" or "gather" in form.traits
        if keeps_its_own and memory and "ports" not in self.changes[form.name]:
            return (operate, memory, {}) if form.loads else (operate, {}, memory)
        if cpu.counts_macro_ops and form.loads:  # one address serves a read-modify-write
            store = {ports: busy for ports, busy in store.items() if ports not in load}
        return operate, load if form.loads else {}, store if form.store_size else {}

    def _slots(self, form: Form, schedule: Schedule, operate: Work) -> int:
        if schedule.latency == PLACEHOLDER_LATENCY:
            return 1
        if self.cpu.isa == "arm64":
            # LLVM counts the issues to each pipe. A macro-op holds two, and write-back is apart.
            writes_back = bool({"pre", "post"} & set(form.operands))
            return max(1, (schedule.uops - writes_back + 1) // 2) + writes_back
        if self.cpu.counts_macro_ops:
            return max(1, schedule.uops)
        operations = sum(b for ports, b in operate.items() if ports not in DIVIDERS)
        return max(1, round(max(operations, form.loads)) + (form.store_size > 0))

    def _plain_load_latency(self, form: Form) -> float:
        if "vector" not in form.traits:
            name = "mov r64,m64" if self.cpu.isa == "x86-64" else "ldr r64,m"
        elif self.cpu.isa == "arm64":
            name = "ldr v128,m"
        else:
            name = "vmovups v256,m256" if "v256" in form.operands else "movups v128,m128"
        return float(self.changes[name].get("load", self.model.schedules[name].latency))

    def _load_latency(self, form: Form, schedule: Schedule) -> float:
        if self.cpu.isa == "arm64" and schedule.latency and not form.store_size:
            return schedule.latency
        return self._plain_load_latency(form)

    def _register_twin(self, form: Form) -> Schedule | None:
        """The same instruction with a register in place of its memory operand."""
        for register in (r"r\1", r"v\1", "v128", "mmx", "r32", "st"):
            name = re.sub(r"\bm(\d+)\b", register, form.name)
            if name != form.name and name in self.model.schedules:
                return self.model.schedules[name]
        return None

    def _operation_latency(self, form: Form, schedule: Schedule) -> float:
        if schedule.latency == PLACEHOLDER_LATENCY or not (form.loads or form.store_size):
            return schedule.latency
        if form.traits & {"transfer", "prefetch"} or self.cpu.isa == "arm64":
            return 0
        twin = self._register_twin(form)
        # A twin on other ports does work that the load makes needless, such as a broadcast.
        if twin and twin.busy.keys() <= schedule.busy.keys():
            return max(1, twin.latency)
        if not form.loads:  # LLVM's figure for a store may include its forwarding
            return max(1, twin.latency) if twin else 1
        latency = schedule.latency - self._plain_load_latency(form)
        return max(1, min(latency, twin.latency) if twin else latency)
