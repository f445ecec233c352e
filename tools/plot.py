#!/usr/bin/env python3
"""Draws the README's plot from the GPU tables in docs/performance.md."""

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
    ("Five fused calls, against five of Thrust", "Chain", 0),
]
WIDTH, LEFT, TOP, ROW, LONGEST = 760, 270, 58, 24, 440


def peer_cells(section: str) -> list[tuple[str, str]]:
    """The name of each table row, and its cell in the column of NVIDIA's library."""
    found = []
    for table in re.findall(r"(?:^\|.*\n)+", section, re.MULTILINE):
        head, _, *rows = ([cell.strip() for cell in line.split("|")] for line in table.splitlines())
        for column, title in enumerate(head):
            if title.startswith(("NVIDIA", "cuBLAS")):
                found += [(row[1], row[column]) for row in rows]
    return found


def ratio(cells: list[tuple[str, str]], name: str, which: int) -> float:
    for row, cell in cells:
        figures = re.findall(r"\d+\.\d+", cell)
        if row.startswith(name) and which < len(figures):
            return float(figures[which])
    sys.exit(f"docs/performance.md has no GPU figure for {name}")


def draw(page: str) -> str:
    section = page.split("\n## GPU\n")[1].split("\n## ")[0]
    device = section.strip().split(",")[0]
    cells = peer_cells(section)
    bars = [(label, ratio(cells, name, which)) for label, name, which in BARS]
    unit = LONGEST / max(value for _, value in bars)
    bottom = TOP + ROW * len(bars)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 12}"'
        ' font-family="sans-serif" font-size="13">',
        f'<rect width="{WIDTH}" height="{bottom + 12}" fill="white"/>',
        f'<text x="12" y="24" font-weight="bold">{device}: the peer\'s time over Ossicle\'s.'
        " Above 1, Ossicle is faster.</text>",
    ]
    for index, (label, value) in enumerate(bars):
        y = TOP + ROW * index
        parts += [
            f'<text x="{LEFT - 8}" y="{y + 14}" text-anchor="end">{label}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{value * unit:.1f}" height="18" fill="#3b78b5"/>',
            f'<text x="{LEFT + max(value, 1) * unit + 6:.1f}" y="{y + 14}">{value:.2f}</text>',
        ]
    even = f"{LEFT + unit:.1f}"
    parts += [
        f'<line x1="{even}" x2="{even}" y1="{TOP - 6}" y2="{bottom}" stroke="black"/>',
        f'<text x="{even}" y="{TOP - 10}" text-anchor="middle">1</text>',
        "</svg>\n",
    ]
    return "\n".join(parts)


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
