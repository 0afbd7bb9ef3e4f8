"""Verifying many designs in one go, for a regression run."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from hopfield_vlsi.errors import HopfieldError
from hopfield_vlsi.model.shown import Shown
from hopfield_vlsi.verification.finding import EXIT_STATUS
from hopfield_vlsi.verification.result import Verification

# An inconclusive run has not shown that the design works, so it must not look green.
_JUNIT_TAGS = {"fail": "failure", "inconclusive": "failure", "error": "error"}
_WORST_FIRST = ("error", "fail", "inconclusive", "pass")


@dataclass(frozen=True, eq=False)
class Case:
    """One design's result, or the error that kept it from having one."""

    path: Path
    outcome: Verification | HopfieldError
    verdict: str
    reason: str
    seconds: float


@dataclass(frozen=True, eq=False)
class Suite(Shown):
    cases: list[Case]

    @property
    def worst(self) -> Case:
        return min(self.cases, key=lambda case: _WORST_FIRST.index(case.verdict))

    @property
    def exit_status(self) -> int:
        outcome = self.worst.outcome
        return outcome.exit_status if isinstance(outcome, HopfieldError) else EXIT_STATUS[self.worst.verdict]

    def rows(self) -> list[tuple[str, str, str]]:
        return [(str(case.path), case.verdict, case.reason) for case in self.cases]

    def summary(self) -> dict[str, Any]:
        results = [
            (case.outcome.summary() if isinstance(case.outcome, Verification) else {})
            | {"path": str(case.path), "verdict": case.verdict, "reason": case.reason}
            for case in self.cases
        ]
        return {"verdict": self.worst.verdict, "results": results}

    def junit(self) -> str:
        tags = [_JUNIT_TAGS.get(case.verdict) for case in self.cases]
        counts = {"tests": len(tags), "failures": tags.count("failure"), "errors": tags.count("error")}
        root = ElementTree.Element("testsuites")
        suite = ElementTree.SubElement(
            root, "testsuite", {k: str(n) for k, n in counts.items()}, name="verify"
        )
        for case, tag in zip(self.cases, tags, strict=True):
            name, seconds = _printable(str(case.path)), f"{case.seconds:.3f}"
            element = ElementTree.SubElement(
                suite, "testcase", classname="hopfield_vlsi", name=name, time=seconds
            )
            if tag:
                ElementTree.SubElement(element, tag, type=case.verdict, message=_printable(case.reason))
        ElementTree.indent(root)
        return ElementTree.tostring(root, "unicode", xml_declaration=True) + "\n"


def run_suite(
    paths: Sequence[Path],
    check: Callable[[Path], Verification],
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Suite:
    """Check each design; a bad one does not stop the rest."""
    cases: list[Case] = []
    for path in paths:
        progress(len(cases), len(paths))
        started = time.perf_counter()
        try:
            result = check(path)
            cases.append(Case(path, result, result.verdict, result.reason, time.perf_counter() - started))
        except HopfieldError as error:
            cases.append(Case(path, error, "error", str(error), time.perf_counter() - started))
    return Suite(cases)


def _printable(text: str) -> str:
    """XML has no way to write control characters."""
    return "".join(character if character.isprintable() else " " for character in text)
