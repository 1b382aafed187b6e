"""Make the bundled sentence encoder from the published one, and write it into the package.

    UNBRAID_DATA=data python benchmarks/pack_encoder.py

It needs the `train` extra, and downloads the model from Hugging Face. The chat in `modern/train`
gives only the mean vector of a request.
"""

import argparse
import json
import os
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from transformers import AutoModel, AutoTokenizer

from unbraid.insights.words.encoder import LAYERS, LEVELS, MOST_TOKENS, SHIFTS, WEIGHTS, Encoder

NAME = "ibm-granite/granite-embedding-107m-multilingual"

LINEAR = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}
NORMS = {"mixed": "attention.output.LayerNorm", "output": "output.LayerNorm"}


def kept_tokens(tokenizer):
    """Return the number, the text and the score of each token that lower-case text can have."""
    vocabulary = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["vocab"]
    special = set(tokenizer.all_special_ids)
    numbers = [tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.unk_token_id]
    numbers += [
        number
        for number, (token, _) in enumerate(vocabulary)
        if token == token.lower() and "\n" not in token and number not in special
    ]
    return [(number, *vocabulary[number]) for number in numbers]


def packed_tokens(table):
    """Return the tokens' vectors at two bits a number."""
    mean, spread = table.mean(axis=0), table.std(axis=0)
    standard = (table - mean) / spread
    sizes = np.sqrt((standard**2).mean(axis=1, keepdims=True))
    digits = np.digitize(standard / sizes, (LEVELS[1:] + LEVELS[:-1]) / 2).astype(np.uint8)
    # Each vector keeps its length, which rounding alone would shorten.
    scales = sizes[:, 0] / np.sqrt((LEVELS[digits] ** 2).mean(axis=1))
    return {
        "token_codes": (digits.reshape(len(table), -1, 4) << SHIFTS).sum(axis=2, dtype=np.uint8),
        "token_scales": scales.astype(np.float16),
        "token_spread": spread,
        "token_mean": mean,
        "frame": table[:2],
    }


def packed_layers(weights):
    """Return the layers, with their matrices at eight bits a number."""
    arrays, norms = {}, {"input": "embeddings.LayerNorm"}
    for layer in range(LAYERS):
        norms |= {f"{layer}.{name}": f"encoder.layer.{layer}.{was}" for name, was in NORMS.items()}
        for name, was in LINEAR.items():
            matrix = weights[f"encoder.layer.{layer}.{was}.weight"].T
            scale = abs(matrix).max(axis=0) / 127
            arrays[f"{layer}.{name}"] = (matrix / scale).round().astype(np.int8)
            arrays[f"{layer}.{name}.scale"] = scale
            arrays[f"{layer}.{name}.bias"] = weights[f"encoder.layer.{layer}.{was}.bias"]
    for name, was in norms.items():
        arrays |= {name: weights[f"{was}.weight"], f"{name}.bias": weights[f"{was}.bias"]}
    return arrays


def usual_request(encoder):
    """Return the mean vector of a few labelled requests from each piece of the training chat."""
    vectors = []
    for path in sorted(Path(os.environ["UNBRAID_DATA"], "modern", "train").glob("*.jsonl")):
        rows = map(json.loads, path.read_bytes().splitlines())
        texts = [row["text"] for row in rows if row.get("gold_request")][:4]
        vectors += [encoder.encode([encoder.subwords.of(text, 64)])[0] for text in texts]
    return np.mean(vectors, axis=0)


def main():
    argparse.ArgumentParser(description=__doc__.splitlines()[0]).parse_args()
    state = AutoModel.from_pretrained(NAME).state_dict()
    weights = {name: each.float().numpy() for name, each in state.items()}
    numbers, tokens, scores = zip(*kept_tokens(AutoTokenizer.from_pretrained(NAME)), strict=True)
    # The original numbers its positions from 2, and adds one constant vector to them all.
    positions = weights["embeddings.position_embeddings.weight"][2 : MOST_TOKENS + 4]
    arrays = {
        "tokens": np.frombuffer("\n".join(tokens).encode(), np.uint8),
        "token_scores": np.array(scores, np.float32),
        "positions": positions + weights["embeddings.token_type_embeddings.weight"][0],
        **packed_tokens(weights["embeddings.word_embeddings.weight"][list(numbers)]),
        **packed_layers(weights),
    }
    arrays = {name: np.ascontiguousarray(each) for name, each in arrays.items()}
    save_file(arrays, WEIGHTS)
    save_file(arrays | {"usual": usual_request(Encoder())}, WEIGHTS)
    print(f"{len(tokens):,} tokens, {WEIGHTS.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
