"""An audit's figures in words."""

from hopfield_vlsi.auditing.result import Audit
from hopfield_vlsi.pages.page import Facts


def audit_facts(result: Audit) -> Facts:
    """Return the labelled values that an audit's page lists under "The check".

    Examples
    --------
    >>> audit_facts(hv.audit(hv.load("circuits/drawn.toml"), "circuits/drawn.cir"))["synapses"]
    '9'
    """
    return result.facts()
