"""Draw docs/accuracy-speed.png from the figures in docs/accuracy.md and docs/speed.md.

python -m benchmarks.plot
"""

import re
from pathlib import Path
from statistics import mean

from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
SPEED_ROWS = {
    "default": "`Linker`, articles",
    "zju2015": "`Linker`, `zju2015`",
    "msr2012": "`Linker`, `msr2012`",
}


def numbers(page, start):
    """The first number in each cell of the first row that starts so."""
    rows = (line.replace("*", "").split("|")[1:] for line in (DOCS / page).read_text().splitlines())
    cells = next(row for row in rows if row and row[0].strip().startswith(start))
    return [
        float(found[0].replace(",", "")) for cell in cells[1:] if (found := re.search(r"\d[\d,.]*", cell))
    ]


def main():
    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    for preset, row in SPEED_ROWS.items():
        point = numbers("speed.md", row)[0], mean(numbers("accuracy.md", f"`{preset}`"))
        axes.plot(*point, "o", color="tab:blue")
        axes.annotate(preset, point, (0, 7), textcoords="offset points", ha="center")
    for peer in ("ReFinED", "REL", "GENRE", "Ambiverse", "Spotlight"):
        score = mean(numbers("accuracy.md", peer))
        axes.axhline(score, color="0.75", linewidth=0.8, zorder=0)
        axes.annotate(
            f"{peer} (not timed here)", (2200, score), (0, 2), textcoords="offset points", color="0.4", size=8
        )
    for row, label in (
        ("spaCy's NER alone", "spaCy's NER alone"),
        ("spaCy's NER and", "with its EntityLinker"),
    ):
        speed = numbers("speed.md", row)[0]
        axes.axvline(speed, color="tab:orange", linewidth=0.8, linestyle="--")
        axes.annotate(
            label, (speed, 0.495), (3, 0), textcoords="offset points", rotation=90, color="tab:orange", size=8
        )
    axes.set(
        xscale="log",
        xlim=(2000, 2e6),
        xlabel="Words a second on one core",
        ylabel="Mean F1 over the three sets",
    )
    figure.savefig(DOCS / "accuracy-speed.png", dpi=130)


if __name__ == "__main__":
    main()
