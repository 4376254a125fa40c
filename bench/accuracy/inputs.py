"""The seeded inputs of the programs in programs.tsv."""

import bz2
import itertools
import json
import math
import platform
import random
import shutil
import struct
import wave
from pathlib import Path

SCRIPTS = Path(__file__).parent / "scripts"
SAMPLE_RATE = 44100

Sale = tuple[int, str, float, int, str]


def prose(rng: random.Random, count: int) -> list[str]:
    """Lines of made-up words whose frequencies follow Zipf's law."""
    onsets = ["", "b", "d", "f", "g", "k", "l", "m", "n", "p", "r", "s", "st", "t", "tr", "v"]
    syllables = [onset + vowel for onset in onsets for vowel in "aeiou"]
    words = ["".join(rng.choices(syllables, k=rng.randint(1, 4))) for _ in range(12000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    return [
        " ".join(rng.choices(words, cum_weights=weights, k=rng.randint(3, 13)))
        for _ in range(count)
    ]


def sales_files(sales: list[Sale]) -> dict[str, str]:
    fields = ("id", "shop", "price", "units", "note")
    rows = [dict(zip(fields, sale, strict=True)) for sale in sales]
    csv = [",".join(map(str, sale)) + "\n" for sale in sales]
    records = ("".join(f"{key}: {value}\n" for key, value in row.items()) for row in rows[:4000])
    elements = [
        "<sale>" + "".join(f"<{key}>{value}</{key}>" for key, value in row.items()) + "</sale>\n"
        for row in rows[:9000]
    ]
    return {
        "many.csv": "".join(csv),
        "few.csv": "".join(csv[:12000]),
        "rows.json": json.dumps(rows[:6000]),
        "sales.rec": "\n".join(records),
        "sales.xml": f"<sales>\n{''.join(elements)}</sales>\n",
        "few.xml": f"<sales>\n{''.join(elements[:2000])}</sales>\n",
    }


def c_functions(rng: random.Random, count: int) -> str:
    def expression(depth: int) -> str:
        if depth == 0:
            return rng.choice(["a", "b", "i", "p[i]", "p[a & 7]", str(rng.randint(1, 99))])
        return f"({expression(depth - 1)} {rng.choice('+-*&|^')} {expression(depth - 1)})"

    return "".join(
        f"int f{n}(int *p, int a, int b) {{ for (int i = 0; i < b; i++) {{"
        f" if ({expression(2)} > a) p[i] = {expression(2)};"
        f" else while (a < {expression(1)}) a += {expression(2)}; }} return a; }}\n"
        for n in range(count)
    )


def assembly(rng: random.Random, count: int) -> str:
    if platform.machine() == "aarch64":
        registers = [f"x{n}" for n in range(12)]
        forms = ["add {a}, {b}, {n}", "ldr {a}, [{b}, {n}]", "cmp {a}, {b}", "b.ne l{label}"]
    else:
        registers = ["%rax", "%rbx", "%rcx", "%rdx", "%rsi", "%rdi", "%r8", "%r9", "%r12"]
        forms = ["add ${n}, {a}", "mov {n}({a}), {b}", "cmp {a}, {b}", "jne l{label}"]
    return "".join(
        (f"l{line // 8}:\n" if line % 8 == 0 else "")
        + rng.choice(forms).format(
            a=rng.choice(registers),
            b=rng.choice(registers),
            n=8 * rng.randrange(64),
            label=max(0, line // 8 - rng.randrange(20)),
        )
        + "\n"
        for line in range(count)
    )


def formula(rng: random.Random, variables: int) -> str:
    """Random 3-SAT at the ratio of clauses to variables where it is hardest."""
    clauses = [
        " ".join(str(v * rng.choice((-1, 1))) for v in rng.sample(range(1, variables + 1), 3))
        for _ in range(int(4.3 * variables))
    ]
    return f"p cnf {variables} {len(clauses)}\n" + "".join(f"{clause} 0\n" for clause in clauses)


def nasm_source(rng: random.Random, count: int) -> str:
    registers = ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9"]
    forms = ["clamp {a}, {n}", "lea {a}, [{b} + 4 * {n}]", "xor {a}, {b}", "call f{label}"]
    macro = "%macro clamp 2\ncmp %1, %2\njbe %%within\nmov %1, %2\n%%within:\n%endmacro\n"
    return f"bits 64\n{macro}" + "".join(
        (f"f{line // 10}:\n" if line % 10 == 0 else "")
        + rng.choice(forms).format(
            a=rng.choice(registers),
            b=rng.choice(registers),
            n=rng.randrange(500),
            label=rng.randrange(count // 10),
        )
        + "\n"
        for line in range(count)
    )


def grammar(rng: random.Random, count: int) -> str:
    """Rules whose alternatives each start with a token of their own, as statements do."""
    tokens = [f"T{n}" for n in range(150)]

    def alternative(rule: int, first: str) -> str:
        parts = (f"r{rng.randrange(rule + 1, count + 1)} {rng.choice(tokens)}" for _ in range(2))
        return f"{first} {' '.join(parts)} {{ $$ = $2 + $4; }}"

    rules = "".join(
        f"r{n}: {' | '.join(alternative(n, first) for first in rng.sample(tokens, 4))}"
        f" | BLOCK r{n + 1};\n"
        for n in range(count)
    )
    return f"%token BLOCK END {' '.join(tokens)}\n%%\n{rules}r{count}: END;\n"


def revisions(rng: random.Random, lines: list[str]) -> dict[str, str]:
    """Two versions of a text, with a word on each line so that many lines are alike."""
    words = " ".join(lines).split()
    edited = [word if rng.random() < 0.93 else rng.choice(words) for word in words]
    return {"draft.txt": "\n".join(words) + "\n", "edited.txt": "\n".join(edited) + "\n"}


def picture(rng: random.Random, width: int, height: int) -> bytes:
    """A PPM file of ripples, hard edges and grain."""
    pixels = bytearray()
    for y, x in itertools.product(range(height), range(width)):
        ripple = 50 * math.sin(math.hypot(x - 200, y - 150) ** 1.3 / 60)
        shade = int(90 + ripple + 40 * ((x // 70 + y // 45) % 2)) + rng.getrandbits(4)
        pixels += bytes((shade, shade // 2 + 100 * x // width, 220 - shade))
    return f"P6 {width} {height} 255\n".encode() + pixels


def write_sound(path: Path, rng: random.Random, seconds: float) -> None:
    frames = bytearray()
    for frame in range(int(seconds * SAMPLE_RATE)):
        note, age = divmod(frame, SAMPLE_RATE // 5)
        phase = frame * 0.03 * 2 ** (note * 7 % 12 / 12)
        tone = (math.sin(phase) + math.sin(3 * phase) / 3) * 9000 * math.exp(-age / 5000)
        frames += struct.pack("<hh", int(tone + rng.gauss(0, 90)), int(tone / 2 + rng.gauss(0, 90)))
    with wave.open(str(path), "wb") as sound:
        sound.setparams((2, 2, SAMPLE_RATE, 0, "NONE", ""))
        sound.writeframes(frames)


def write_inputs(folder: Path) -> None:
    shutil.copytree(SCRIPTS, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    rng = random.Random(2)
    lines = prose(rng, 90000)
    shops = [line.split()[0] + str(n) for n, line in enumerate(lines[:300])]
    sales = [
        (n, rng.choice(shops), round(rng.uniform(1, 100), 2), rng.randint(1, 9), lines[n])
        for n in range(40000)
    ]
    sizes = {"tiny.txt": 3000, "small.txt": 10000, "medium.txt": 30000, "large.txt": len(lines)}
    files = {name: "\n".join(lines[:count]) + "\n" for name, count in sizes.items()}
    files |= sales_files(sales)
    files["functions.c"] = c_functions(random.Random(3), 16)
    files["code.s"] = assembly(random.Random(4), 50000)
    files["formula.cnf"] = formula(random.Random(5), 180)
    files["puzzle.cnf"] = formula(random.Random(19), 180)
    files["many_functions.c"] = c_functions(random.Random(9), 6000)
    files["macros.asm"] = nasm_source(random.Random(10), 5000)
    files["grammar.y"] = grammar(random.Random(11), 300)
    files |= revisions(random.Random(13), lines[:6000])
    for name, text in files.items():
        (folder / name).write_text(text)
    (folder / "medium.txt.bz2").write_bytes(bz2.compress(files["medium.txt"].encode()))
    (folder / "large.ppm").write_bytes(picture(random.Random(14), 1400, 1100))
    write_sound(folder / "short.wav", random.Random(6), 3)
    write_sound(folder / "medium.wav", random.Random(15), 5)
    write_sound(folder / "long.wav", random.Random(7), 12)
