"""The picture of an audit."""

from matplotlib.figure import Figure
from scipy import sparse

from hopfield_vlsi.auditing.result import Audit
from hopfield_vlsi.report.conductances import colour_limit, draw_conductances
from hopfield_vlsi.report.style import VERDICT_COLOURS, literal, new_figure


def audit_figure(result: Audit) -> Figure:
    """The netlist's conductances beside the design's, in the netlist's own scale."""
    figure = new_figure(10, 4.6)
    found, designed = figure.subplots(1, 2, sharex=True, sharey=True)
    comparison = result.comparison
    wanted = sparse.diags_array(comparison.scaling.siemens) @ comparison.design.conductance
    limit = colour_limit(wanted)
    draw_conductances(found, result.extraction.conductance, result.findings, limit)
    draw_conductances(designed, wanted, limit=limit)
    found.set_title(literal(result.extraction.path.name))
    designed.set_title("the design")
    count = len(result.findings)
    verdict = result.verdict.upper() + f", {count} finding{'s' * (count > 1)}" * bool(count)
    figure.suptitle(f"{literal(result.design.name)}: {verdict}", color=VERDICT_COLOURS[result.verdict])
    return figure
