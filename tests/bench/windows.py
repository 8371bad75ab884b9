"""Scan time against the window, for both tools. Leaves a chart beside the binary."""
import math
from pathlib import Path
from typing import Iterator

from race import race
from row import Row

WINDOWS = [1, 2, 4, 8, 16]
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 640, 340, 60, 520, 50, 290


def chart(series: dict[str, list[float]]) -> str:
    """An SVG with both axes logarithmic."""
    times = [seconds for values in series.values() for seconds in values]
    low, high = math.floor(math.log10(min(times))), math.ceil(math.log10(max(times)))

    def x(index: int) -> float:
        return LEFT + 30 + index * (RIGHT - LEFT - 60) / (len(WINDOWS) - 1)

    def y(seconds: float) -> float:
        return round(BOTTOM - (math.log10(seconds) - low) / (high - low) * (BOTTOM - TOP), 1)

    def text(left: float, top: float, words: object, anchor: str, colour: str = "#444") -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
             'font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/>',
             text(LEFT, 24, "Seconds to scan fattree:24x8 (simulated)", "start", "#111"),
             text((LEFT + RIGHT) / 2, BOTTOM + 40, "SMPs outstanding (-o)", "middle")]
    for power in range(low, high + 1):
        level = y(10.0**power)
        parts += [f'<path d="M{LEFT} {level}H{RIGHT}" stroke="#ddd"/>',
                  text(LEFT - 8, level + 4, f"{10.0**power:g}", "end")]
    parts += [text(x(index), BOTTOM + 20, window, "middle") for index, window in enumerate(WINDOWS)]
    for (name, values), colour, offset in zip(series.items(), ("#b45309", "#1d4ed8"), (-10, 20)):
        points = " ".join(f"{x(index)},{y(seconds)}" for index, seconds in enumerate(values))
        parts += [f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>',
                  text(x(len(values) - 1) + 22, y(values[-1]) + 4, name, "start", colour)]
        for index, seconds in enumerate(values):
            parts += [f'<circle cx="{x(index)}" cy="{y(seconds)}" r="4" fill="{colour}"/>',
                      text(x(index), y(seconds) + offset, f"{seconds:.2f}", "middle", colour)]
    return "\n".join([*parts, "</svg>\n"])


def rows(binary: Path) -> Iterator[Row]:
    series: dict[str, list[float]] = {}
    for name, command in [("ibnetdiscover", ["ibnetdiscover"]), ("ibatlas", [str(binary), "scan"])]:
        results = race("fattree:24x8", [[*command, "-o", str(window)] for window in WINDOWS])
        series[name] = [result.seconds for result in results]
        yield Row(f"{name} with `-o` 1, 2, 4, 8, 16",
                  ", ".join(f"{seconds:.2f} s" for seconds in series[name]))
    (binary.parent / "windows.svg").write_text(chart(series))
