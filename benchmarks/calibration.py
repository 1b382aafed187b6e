"""Compare the probabilities of links and requests with how often they are right, on dev chat.

UNBRAID_DATA=... python benchmarks/calibration.py [--model M] [--plot FILE.svg]
"""

import argparse
import os
from pathlib import Path

import numpy as np
from modern_chat import dev_pieces, split

import unbraid
from unbraid.core.messages import SPOKEN
from unbraid.metrics.requests import NEAR, TAIL
from unbraid.readers.labels import read_labels

BINS = 10
THRESHOLDS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def outcomes(model: unbraid.Model) -> np.ndarray:
    """Return each labelled spoken message's confidence, and whether parent and thread are right."""
    rows = []
    for log in read_labels([Path(os.environ.get("UNBRAID_DATA", "")) / "irc-disentanglement/dev"]):
        for record in model.disentangle(log.messages):
            if record.id in log.parents and record.kind in SPOKEN:
                right = (record.parent or record.id) in log.parents[record.id]
                near = log.threads.get(record.parent) == log.threads[record.id]
                rows.append((record.confidence, right, right or near))
    return np.array(rows).T


def modern_outcomes(model: unbraid.Model) -> dict[str, list[tuple[float, bool]]]:
    """Return probabilities with whether each came true, on the model-labelled dev chat."""
    found: dict[str, list[tuple[float, bool]]] = {}
    for name, rows in dev_pieces().items():
        result, at = split(name, rows, model), {row["id"]: n for n, row in enumerate(rows)}
        closed = {row.get(field) for row in rows for field in ("gold_answers", "gold_solves")}
        for record in result:
            if "gold_parent" in (row := rows[at[record.id]]):
                outcome = record.request_probability, row["gold_request"]
                found.setdefault("`request_probability` of every message", []).append(outcome)
                if not row["reply_to"]:
                    outcome = record.confidence, record.parent == row["gold_parent"]
                    found.setdefault("`confidence` of unmarked links", []).append(outcome)
        for question in result.questions():
            if "gold_parent" in rows[n := at[question.id]] and n < len(rows) - TAIL:
                near = (r for r in rows[n - NEAR : n + NEAR + 1] if r["speaker"] == question.asker)
                meant = {row["id"] for row in near if row.get("gold_request")}
                outcome = question.probability, bool(meant)
                found.setdefault("`probability` of listed requests", []).append(outcome)
                outcome = question.waiting, bool(meant - closed)
                found.setdefault("`waiting` of listed requests", []).append(outcome)
    return found


def binned(said: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each bin's mean probability, its share of right answers, and its size."""
    _, bins = np.unique(np.minimum(said * BINS, BINS - 1).astype(int), return_inverse=True)
    counts = np.bincount(bins)
    return np.bincount(bins, said) / counts, np.bincount(bins, right) / counts, counts


def plot(said: np.ndarray, observed: np.ndarray, counts: np.ndarray) -> str:
    """Return a reliability diagram as SVG. A dot's area is its bin's share of the messages."""
    xs, ys = 60 + 300 * said, 320 - 300 * observed
    parts = ['<rect width="390" height="375" fill="white"/>']
    for tick in range(0, 101, 20):
        x, y = 60 + 3 * tick, 320 - 3 * tick
        parts += [
            f'<path d="M{x} 20V320M60 {y}H360" stroke="#e3e3e3"/>',
            f'<text x="{x}" y="338">{tick}</text><text x="44" y="{y + 4}">{tick}</text>',
        ]
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
    parts += [
        '<path d="M60 320L360 20" stroke="#777" stroke-dasharray="4 4"/>',
        f'<polyline points="{points}" fill="none" stroke="#1f66b0" stroke-width="2"/>',
        *(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{18 * share**0.5:.1f}" fill="#1f66b0"/>'
            for x, y, share in zip(xs, ys, counts / counts.sum(), strict=True)
        ),
        '<text x="210" y="362">Confidence (%)</text>',
        '<text transform="translate(20 170) rotate(-90)">Links that are right (%)</text>',
    ]
    style = 'font-family="sans-serif" font-size="13" text-anchor="middle"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="390" height="375" {style}>'
    return "\n".join([opening, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", default="default")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    model = unbraid.load(arguments.model)
    confidence, right, near = outcomes(model)
    modern = {name: np.array(pairs).T for name, pairs in modern_outcomes(model).items()}
    print("| Probability | Cases | Expected calibration error |\n| --- | --: | --: |")
    for name, pairs in ({"`confidence` on Ubuntu dev": (confidence, right)} | modern).items():
        said, observed, counts = binned(*pairs)
        error = np.average(np.abs(said - observed), weights=counts)
        print(f"| {name} | {counts.sum():,} | {100 * error:.1f} |")
    print()
    print("| Confidence at least | Coverage | Right parent | Right thread |")
    print("| --- " * 4 + "|")
    for threshold in THRESHOLDS:
        kept = confidence >= threshold
        cells = (f"{100 * each.mean():.1f}" for each in (kept, right[kept], near[kept]))
        print(f"| {threshold} | {' | '.join(cells)} |")
    if arguments.plot:
        arguments.plot.write_text(plot(*binned(confidence, right)), encoding="utf-8")


if __name__ == "__main__":
    main()
