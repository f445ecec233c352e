#!/usr/bin/env python3
"""Draws the README's plot from the GPU's tables in docs/performance.md."""

import argparse
import re
import sys
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
PLOT = DOCS / "pictures" / "speed.svg"

# The label, how the table's row begins, and which of its figures to take.
BARS = [
    ("Map, against Thrust", "Map", 0),
    ("Sum, against CUB", "Sum", 0),
    ("Dot product, against Thrust", "Dot product", 0),
    ("Scan of floats, against CUB", "Scan, float", 0),
    ("Filter, half kept, against CUB", "Filter", 1),
    ("Radix sort of keys, against CUB", "Radix sort", 0),
    ("Radix sort of pairs, against CUB", "Radix sort", 1),
    ("Histogram, against CUB", "Histogram", 0),
    ("Reduce by key, against CUB", "Reduce by key", 0),
    ("Matrix product, against cuBLAS", "Product", 0),
]
WIDTH, LEFT, TOP, ROW, LONGEST = 760, 270, 58, 24, 440


def cells_under(section: str, titles: tuple[str, ...]) -> list[tuple[str, str]]:
    """The name of each table row, and its cell in a column whose title begins like one of these."""
    found = []
    for table in re.findall(r"(?:^\|.*\n)+", section, re.MULTILINE):
        head, _, *rows = ([cell.strip() for cell in line.split("|")] for line in table.splitlines())
        for column, title in enumerate(head):
            if title.startswith(titles):
                found += [(row[1], row[column]) for row in rows]
    return found


def ratio(cells: list[tuple[str, str]], name: str, which: int) -> float:
    for row, cell in cells:
        figures = re.findall(r"\d+\.\d+", cell)
        if row.startswith(name) and which < len(figures):
            return float(figures[which])
    sys.exit(f"docs/performance.md has no GPU figure for {name}")


def draw(page: str) -> str:
    def section(title: str) -> str:
        return page.split(f"\n## {title}\n")[1].split("\n## ")[0]

    device = section("GPU").strip().split(",")[0]
    programs = cells_under(section("Whole programs"), ("Against the best",))
    skeletons = cells_under(section("GPU"), ("NVIDIA", "cuBLAS"))
    groups = {
        "Whole programs, against the best of torch.compile, JAX and CuPy": [
            (name, float(cell)) for name, cell in programs
        ],
        "Single skeletons": [(label, ratio(skeletons, name, which)) for label, name, which in BARS],
    }
    unit = LONGEST / max(value for bars in groups.values() for _, value in bars)
    even = f"{LEFT + unit:.1f}"

    parts = []
    y = TOP
    for title, bars in groups.items():
        parts.append(f'<text x="12" y="{y}" font-weight="bold">{title}</text>')
        top = y = y + ROW // 2
        for label, value in bars:
            colour = "#3b78b5" if value >= 1 else "#c8793a"
            parts += [
                f'<text x="{LEFT - 8}" y="{y + 14}" text-anchor="end">{label}</text>',
                f'<rect x="{LEFT}" y="{y}" width="{value * unit:.1f}" height="18"'
                f' fill="{colour}"/>',
                f'<text x="{LEFT + max(value, 1) * unit + 6:.1f}" y="{y + 14}">{value:.2f}</text>',
            ]
            y += ROW
        parts.append(f'<line x1="{even}" x2="{even}" y1="{top - 4}" y2="{y}" stroke="black"/>')
        y += ROW
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y - ROW // 2}"'
        ' font-family="sans-serif" font-size="13">',
        f'<rect width="{WIDTH}" height="{y - ROW // 2}" fill="white"/>',
        f'<text x="12" y="24">{device}: the peer\'s time over Ossicle\'s.'
        " Beyond the line at 1, Ossicle is faster.</text>",
    ]
    return "\n".join([*head, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only fail if the plot is out of date")
    check = parser.parse_args().check
    plot = draw((DOCS / "performance.md").read_text(encoding="utf-8"))
    if not check:
        PLOT.write_text(plot, encoding="utf-8")
    elif PLOT.read_text(encoding="utf-8") != plot:
        sys.exit("The plot does not show the figures of docs/performance.md. Run tools/plot.py.")


if __name__ == "__main__":
    main()
