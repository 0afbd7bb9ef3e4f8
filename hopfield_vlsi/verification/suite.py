"""Verifying many designs in one go, for a regression run."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from hopfield_vlsi.core.finding import EXIT_STATUS, findings_tables
from hopfield_vlsi.errors import HopfieldError
from hopfield_vlsi.pages.page import Page, Section, Table
from hopfield_vlsi.pages.result import Result
from hopfield_vlsi.verification.result import Verification

# An inconclusive run has not shown that the design works, so it must not look green.
_JUNIT_TAGS = {"fail": "failure", "inconclusive": "failure", "error": "error"}
_WORST_FIRST = ("error", "fail", "inconclusive", "pass")
_DRAWN_CASES = 6


@dataclass(frozen=True, eq=False)
class Case:
    """One design's result, or the error that kept it from having one."""

    path: Path
    outcome: Verification | HopfieldError
    verdict: str
    reason: str
    seconds: float

    @property
    def caution(self) -> str | None:
        passed = self.verdict == "pass"
        return self.outcome.caution if passed and isinstance(self.outcome, Verification) else None

    def sections(self, drawn: bool) -> Iterator[Section]:
        if isinstance(result := self.outcome, Verification):
            check = result.check_section()
            facts = {**result.answers(), **check.facts, **result.page().run}
            picture, tables = check.picture if drawn else None, findings_tables(result.findings)
            yield Section(str(self.path), self.verdict, picture=picture, facts=facts, tables=tables)


@dataclass(frozen=True, eq=False)
class Suite(Result):
    cases: list[Case]

    @property
    def worst(self) -> Case:
        return min(self.cases, key=lambda case: _WORST_FIRST.index(case.verdict))

    @property
    def exit_status(self) -> int:
        outcome = self.worst.outcome
        return outcome.exit_status if isinstance(outcome, HopfieldError) else EXIT_STATUS[self.worst.verdict]

    def page(self) -> Page:
        verdicts = [case.verdict for case in self.cases]
        counts = {verdict: verdicts.count(verdict) for verdict in reversed(_WORST_FIRST)}
        warned = sum(bool(case.caution) for case in self.cases)
        cases = sorted(self.cases, key=lambda case: (case.verdict == "pass", not case.caution))
        rows = [(c.path, c.verdict, c.reason + f"; but {c.caution}" * bool(c.caution)) for c in cases]
        return Page(
            "Verification",
            f"{len(cases)} designs",
            f"{counts['pass']} of {len(cases)} designs pass",
            [Section(tiles=counts, tables=[Table(["design", "verdict", "why"], rows)])],
            (each for rank, case in enumerate(cases) for each in case.sections(rank < _DRAWN_CASES)),
            self.worst.verdict,
            f"{warned} of those that pass would not work as a chip" if warned else None,
        )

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
