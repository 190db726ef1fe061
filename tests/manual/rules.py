"""The only ways in which an example goes unrun. Each use is printed, and a rule that nothing uses fails."""

import re

from outcome import Skipped

# A pattern for the start of a command, and why it is not run. Its make target and its scripts must still exist.
COMMANDS = {
    r"make\b": "it builds, installs or measures in the checkout",
    r"sbatch ": "it needs Slurm; `make test-install` runs the script as Slurm would",
    r".* --sshlogin ": "it needs other machines",
    r".*lander\.usda": "it needs OpenModelica; `make test-modelica` runs it",
    r"npm install scrim-usd$": "the package is in no registry",
    r"node build/browser/": "it needs Chromium; `make test-browser` builds it",
    r"tools/conda-run openusd ": "it needs OpenUSD",
    r"(SCRIM_\w+=\d+ )+build/tests/": "it is a longer run of what `make test` runs",
}

# Likewise for the text of a block marked `text`.
TEXTS = {r"(?s).* -> ": "it is a diagram"}


def skip_by(rules: dict[str, str], text: str) -> None:
    for pattern, reason in rules.items():
        if re.match(pattern, text):
            raise Skipped(reason)
