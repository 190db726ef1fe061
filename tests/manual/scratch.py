"""The folders in which examples run, and the processes that run there."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Timer

from outcome import Failed
from pages import CHECKOUT

HERE = Path(__file__).resolve().parent
PATIENCE = 120  # seconds for one process, on a busy machine

# A desktop would get browser windows, and the rest would lead out of the folder.
WITHHELD = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "XDG_", "SCRIM_", "MAKE", "MFLAGS", "PARALLEL")


def kill(process: subprocess.Popen[str]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


class Scratch:
    """A folder of sample files that is also the home folder, with scrim installed in `prefix`."""

    def __init__(self, folder: Path, prefix: Path) -> None:
        self.folder = folder
        self.prefix = prefix
        libraries = next(prefix.rglob("libscrim.so")).parent
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(WITHHELD)} | {
            "CHECKOUT": str(CHECKOUT),
            "CMAKE_PREFIX_PATH": str(prefix),
            "HOME": str(folder),
            "LD_LIBRARY_PATH": str(libraries),
            "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": str(libraries / "pkgconfig"),
            "npm_config_offline": "true",
        }

    def copy(self) -> "Scratch":
        """Each page gets its own, so that none depends on another."""
        folder = Path(tempfile.mkdtemp(dir=self.folder.parent))
        shutil.copytree(self.folder, folder, symlinks=True, dirs_exist_ok=True)
        return Scratch(folder, self.prefix)

    @contextmanager
    def start(self, command: str, errors: int | None = subprocess.STDOUT) -> Iterator[subprocess.Popen[str]]:
        """Nothing that the command starts outlives the block."""
        with subprocess.Popen(
            ["bash", "-e", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            deadline = time.monotonic() + PATIENCE
            watchdog = Timer(PATIENCE, kill, [process])
            watchdog.start()
            try:
                yield process
                if time.monotonic() >= deadline:
                    raise Failed(f"it, or something that it started, ran for {PATIENCE} seconds: {command}")
            finally:
                watchdog.cancel()
                kill(process)

    def call(self, command: str, lines: str = "") -> tuple[int, str]:
        """Gives the exit code and all that was printed."""
        with self.start(command) as process:
            printed = process.communicate(lines)[0]
            return process.returncode, printed

    def run(self, command: str) -> str:
        """The command must succeed."""
        code, printed = self.call(command)
        if code:
            raise Failed(f"exit code {code} from: {command}\n{printed}")
        return printed


def prepare(folder: Path) -> Scratch:
    prefix = folder / "prefix"
    # Naming the component spares install_manifest.txt, the record of a real installation.
    subprocess.check_output(["cmake", "--install", CHECKOUT / "build", "--component=Unspecified", "--prefix", prefix])
    samples = Scratch(shutil.copytree(HERE / "files", folder / "samples"), prefix)
    samples.run('"$CHECKOUT/tests/manual/prepare"')
    return samples
