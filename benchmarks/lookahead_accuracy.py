"""Score a stream at several lookaheads on labelled logs.

python benchmarks/lookahead_accuracy.py irc-disentanglement/dev
"""

import argparse
import tempfile
from pathlib import Path

import unbraid
from unbraid.writers import jsonl

METRICS = ("link_f1", "vi", "one_to_one", "exact_f1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("gold", type=Path, help="a folder of the corpus, such as its dev")
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()

    model = unbraid.load(arguments.model)
    messages = [
        m for path in sorted(arguments.gold.glob("*.ascii.txt")) for m in unbraid.read(path)
    ]
    most = model.stream().lookahead
    print(f"{'lookahead':<12}", *(f"{name:>11}" for name in METRICS))
    with tempfile.TemporaryDirectory() as folder:
        predicted = Path(folder) / "predicted.jsonl"
        for lookahead in sorted({0, most // 8, most // 4, most // 2, most}):
            stream = model.stream(lookahead)
            with predicted.open("wb") as file:
                jsonl.write_records(stream.extend(messages) + stream.flush(), file)
            scores = unbraid.evaluate(arguments.gold, predicted)
            print(f"{lookahead:<12}", *(f"{scores[name]:>11.2f}" for name in METRICS))


if __name__ == "__main__":
    main()
