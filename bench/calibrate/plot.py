"""The picture of docs/timing.md: each prediction's error against the time that was measured."""

from collections import defaultdict
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from calibrate.rig import Point

MOST_PERCENT = 50


def family_of(group: str) -> tuple[str, str]:
    """The panel of a group, and its name there."""
    if group.startswith("whole ops"):
        return "Whole stock ops, real ttnn", f"confidence {group.split()[2].rstrip(',')}"
    if group.startswith("programs"):
        return "Whole programs, stand-in", group.split()[1]
    return "Micro-benchmarks, stand-in", group.split()[0].split("_")[0]


def plot(points: dict[str, list[Point]], path: Path) -> None:
    panels: dict[str, dict[str, list[Point]]] = defaultdict(lambda: defaultdict(list))
    for group, rows in sorted(points.items()):
        panel, name = family_of(group)
        panels[panel][name] += rows
    figure = Figure(figsize=(8, 2.8 * len(panels)), layout="constrained")
    for axes, title in zip(
        figure.subplots(len(panels), squeeze=False)[:, 0], sorted(panels, reverse=True), strict=True
    ):
        is_dense = sum(map(len, panels[title].values())) > 500
        for name, rows in panels[title].items():
            errors = [max(-MOST_PERCENT, min(MOST_PERCENT, 100 * row.error)) for row in rows]
            style = {"markersize": 2, "rasterized": True} if is_dense else {"markersize": 7}
            axes.semilogx([row.measured for row in rows], errors, ".", label=name, **style)
        axes.axhspan(-10, 10, color="0.93", zorder=0)
        axes.axhline(0, color="black", linewidth=0.5)
        axes.set(title=title, ylabel=f"Error, % (cut at ±{MOST_PERCENT})", ylim=(-MOST_PERCENT - 3, MOST_PERCENT + 3))
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize="small", markerscale=4 if is_dense else 1)
    figure.supxlabel("Measured on a card (cycles)", fontsize="medium")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "tilewright"}):
        figure.savefig(path, dpi=110, metadata={"Date": None})
