"""What is measured: the programs of programs.tsv, and the kernels."""

import csv
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from inputs import write_inputs

from support.build import Build
from support.runner import ENVIRONMENT

HERE = Path(__file__).parent
# Perl seeds its hashes at random, which changes the work that it does.
VARIABLES = ENVIRONMENT | {"PERL_HASH_SEED": "0"}
KERNEL_PREFIXES = ("probe/", "rewrite/")
PAGE_FAULTS = "probe/page_faults"


@dataclass(frozen=True)
class Corpus:
    """The measurements whose names start with one of `prefixes`."""

    build: Build
    prefixes: tuple[str, ...] = ("",)

    def helper(self, name: str) -> Path:
        return self.build.directory / "bench/accuracy" / name

    def inputs(self) -> Path:
        """The folder in which the programs run."""
        folder, done = self.helper("inputs"), self.helper("inputs/done")
        sources = [HERE / "inputs.py", *(HERE / "scripts").iterdir()]
        if not done.exists() or any(s.stat().st_mtime > done.stat().st_mtime for s in sources):
            write_inputs(folder)
            done.touch()
        return folder

    def programs(self) -> dict[str, list[str]]:
        """Commands by name, which is program/SET/NAME but for one probe."""
        commands = {}
        if PAGE_FAULTS.startswith(self.prefixes):
            commands[PAGE_FAULTS] = [str(self.helper("page-faults"))]
        with (HERE / "programs.tsv").open() as table:
            for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
                name = f"program/{row['set']}/{row['name']}"
                if not name.startswith(self.prefixes):
                    continue
                program, *arguments = shlex.split(row["command"])
                if path := locate(program):
                    commands[name] = [path, *arguments]
                else:
                    print(f"Skipped: {row['name']}, which needs the package {row['package']}.")
        return commands

    def kernels(self) -> list[str]:
        """The command that runs the chosen kernels, or nothing if there are none."""
        chosen = [
            prefix
            for prefix in self.prefixes
            if any(kind.startswith(prefix) or prefix.startswith(kind) for kind in KERNEL_PREFIXES)
        ]
        return [str(self.helper("kernels")), *chosen] if chosen else []

    def run(self, command: list[str]) -> str:
        # The exit status is not checked: grep and picosat give their answers through it.
        return subprocess.run(
            command,
            cwd=self.inputs(),
            env=VARIABLES,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        ).stdout


def locate(program: str) -> str | None:
    if program.startswith("cc1"):
        asked = ["gcc", f"-print-prog-name={program}"]
        program = subprocess.check_output(asked, env=VARIABLES, text=True).strip()
    return shutil.which(program, path=VARIABLES["PATH"])
