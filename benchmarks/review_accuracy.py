"""Score requests on the model-labelled dev chat, with and without a language model's review.

UNBRAID_DATA=... python benchmarks/review_accuracy.py --llm URL --llm-model NAME [PIECE...]
"""

import argparse
import os
from pathlib import Path

from modern_chat import dev_pieces, split

import unbraid
from unbraid.cli.language_model import SHEET_SIZE
from unbraid.labelling.endpoint import Endpoint
from unbraid.labelling.reply_cache import ReplyCache
from unbraid.labelling.review import Review, with_labels
from unbraid.readers.labels import read_labels
from unbraid.result import Result, links_of

KEYS = ("request_f1", "open_p", "open_r", "open_f1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("pieces", nargs="*", help="names of pieces; the default is all")
    parser.add_argument("--model", default="default")
    parser.add_argument("--llm", required=True)
    parser.add_argument("--llm-model", required=True)
    arguments = parser.parse_args()
    pieces, model = dev_pieces(), unbraid.load(arguments.model)
    names = arguments.pieces or list(pieces)
    alone = [links for name in names for links in links_of(split(name, pieces[name], model))]
    endpoint = Endpoint(arguments.llm, arguments.llm_model, timeout=3600)
    cache = ReplyCache((endpoint.url, endpoint.model))
    review = Review(alone, cache, since=None, until=None, sheet_size=SHEET_SIZE)
    print(f"{review.messages:,} messages, about {sum(review.tokens()):,} tokens to send")
    reviewed = review.run(endpoint)
    print(f"{reviewed.unread:,} messages without usable labels", *reviewed.faults, sep="\n")
    mended = [with_labels(links, reviewed.labels) for links in alone]
    folder = Path(os.environ["UNBRAID_DATA"]) / "modern" / "dev"
    gold = read_labels([folder / f"{name}.jsonl" for name in names])
    for title, channels in (("unbraid alone", alone), (f"with {endpoint.model}", mended)):
        scores = unbraid.evaluate(gold, Result(channels), intervals=True)
        figures = ", ".join(f"{key} {scores[key]:.1f}" for key in KEYS)
        print(f"{title}: {figures} ({scores['open_f1_low']:.0f}–{scores['open_f1_high']:.0f})")


if __name__ == "__main__":
    main()
