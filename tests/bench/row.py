"""One measured figure beside its target."""
from dataclasses import dataclass
from typing import Optional


@dataclass
class Row:
    name: str
    measured: str
    target: str = ""
    holds: Optional[bool] = None  # None for a figure without a target, or a skipped one.

    def __str__(self) -> str:
        verdict = {True: "ok", False: "MISSED", None: ""}[self.holds]
        return f"| {self.name} | {self.measured} | {self.target} | {verdict} |"


def at_least(name: str, value: float, target: float, unit: str, detail: str = "") -> Row:
    return Row(name, f"{value:.3g}{unit}{detail}", f"at least {target:g}{unit}", value >= target)


def at_most(name: str, value: float, target: float, unit: str, detail: str = "") -> Row:
    return Row(name, f"{value:.3g}{unit}{detail}", f"at most {target:g}{unit}", value <= target)
