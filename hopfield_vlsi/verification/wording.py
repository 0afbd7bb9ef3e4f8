"""A verification's results as labelled sentences, for the terminal and the report alike."""

from hopfield_vlsi.model.units import parts_text, si
from hopfield_vlsi.verification.result import ModelAllowance, Verification
from hopfield_vlsi.verification.signoff import FIGURE_UNITS, SignOff


def answers(result: Verification) -> dict[str, str | None]:
    changed = {
        True: f"yes: {result.signoff.reading.describe()}; ideally {result.ideal_reading.describe()}",
        False: "no" if result.design.effects() else "no: the hardware is ideal",
        None: "cannot tell: the ideal design does not settle either",
    }
    unknown = (
        "no exact method can tell at this size" if result.design.problem else "the design states no problem"
    )
    right = {True: "yes", False: "no", None: f"unknown: {unknown}"}
    chip = ": ".join(result.chip_check)
    if result.demand == "strict" and result.chip_check.verdict != "fail" and result.shortfall:
        chip = f"fail: {result.reason}"
    return {
        "Does SPICE match the model?": ": ".join(result.model_check),
        "Does the chip do its job?": None if result.findings else chip,
        "Do imperfections change the answer?": changed[result.hardware_changes_answer],
        "Is the answer right?": right[result.answer_is_right],
    }


def verification_facts(result: Verification) -> dict[str, str | None]:
    return {
        "result in ngspice": result.reading.describe(),
        "largest error": str(result.worst),
        "numerical floor": f"{result.numerical_floor:.1e}",
        "local error": f"{result.local_error:.1e}",
        "energy fell": {True: "yes", False: "no", None: None}[result.energy_fell],
        "method": result.method,
    } | (_allowance_facts(result.allowance) if result.allowance else {})


def _allowance_facts(allowance: ModelAllowance) -> dict[str, str | None]:
    watts = allowance.supply_power
    return {
        "conditions": allowance.conditions,
        "model error": f"{allowance.measured:.2%} on the lone neuron; {allowance.allowed:.2%} is allowed",
        "supply power in ngspice": None if watts is None else si(watts, "W"),
    }


def signoff_facts(result: SignOff, with_bandwidth: bool = True) -> dict[str, str | None]:
    facts = {
        name.replace("_", " "): None if value is None else si(value, FIGURE_UNITS[name])
        for name, value in result.figures.items()
    }
    facts["parts"] = parts_text(result.bench.build.nominal.part_count())
    facts["stability"] = _stability(result)
    if with_bandwidth:
        hertz = result.bandwidth_needed
        facts["bandwidth needed"] = "not found" if hertz is None else si(hertz, "Hz") if hertz else "any"
    facts["power includes"] = result.power.includes
    return facts


def _stability(result: SignOff) -> str:
    poles = result.stability
    if poles is None:
        return "too many states for a pole analysis"
    kinds = {True: "stable equilibrium", False: "unstable equilibrium", None: "no equilibrium found"}
    text = kinds[poles.stable]
    if hertz := poles.predicted_oscillation:
        text += f"; the poles predict oscillation near {si(hertz, 'Hz')}"
    if hertz := result.reading.oscillation:
        text += f"; the transient oscillates at {si(hertz, 'Hz')}"
    return text
