"""Options that ``yield``, ``sweep`` and ``budget`` share."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cyclopts import Parameter

from hopfield_vlsi.cli.progress import progress
from hopfield_vlsi.cli.shared import check_outputs, check_suffix
from hopfield_vlsi.core.machine import cache_folder
from hopfield_vlsi.files.quantities import quantity
from hopfield_vlsi.files.results import write_csv
from hopfield_vlsi.files.text import located
from hopfield_vlsi.studies.cluster import dask_executor
from hopfield_vlsi.studies.runner import StudyOptions


@Parameter(name="*")
@dataclass(frozen=True)
class Study:
    """How a study is run.

    Parameters
    ----------
    seed
        Seed of everything random.
    engine
        The batched engine, SciPy, or ngspice on every chip.
    within
        Slack in a problem's test: 5% takes a tour up to 5% longer than the best.
    confidence
        Of every interval.
    checkpoint
        Save the work to this file, and resume from it. Without one, a stopped command resumes when repeated.
    scheduler
        Run on the Dask cluster at this address, such as tcp://HOST:8786.
    csv
        Write the table of results.
    """

    seed: int = 0
    engine: Literal["fast", "ode", "ngspice"] = "fast"
    within: str = "0"
    confidence: str = "95%"
    checkpoint: Path | None = None
    scheduler: str | None = None
    csv: Path | None = None

    def __post_init__(self) -> None:
        check_suffix(self.csv, ".csv")

    @contextmanager
    def options(self, label: str) -> Iterator[StudyOptions]:
        check_outputs(self.csv, None if self.checkpoint and self.checkpoint.is_dir() else self.checkpoint)
        within, confidence = share("within", self.within), share("confidence", self.confidence)
        checkpoint = self.checkpoint or _unfinished_studies()
        cluster = dask_executor(self.scheduler) if self.scheduler else nullcontext()
        try:
            with cluster as executor, progress(label) as bar:
                yield StudyOptions(
                    seed=self.seed,
                    engine=self.engine,
                    within=within,
                    confidence=confidence,
                    executor=executor,
                    checkpoint=checkpoint,
                    checkpoint_optional=self.checkpoint is None,
                    progress=bar,
                )
        except KeyboardInterrupt:
            if checkpoint:
                print("stopped; repeat the command to resume", file=sys.stderr)
            raise

    def write(self, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        if self.csv:
            write_csv(self.csv, header, rows)


DEFAULT_STUDY = Study()


def share(option: str, text: str) -> float:
    """Read ``0.99`` or ``99%``."""
    with located(f"--{option}"):
        return quantity(text)


def _unfinished_studies() -> Path | None:
    """A read-only home costs the chance to resume, not the study."""
    folder = cache_folder() / "studies"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None
