"""Getting a Hugging Face encoder and its tokenizer, by name or from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from unbraid.core.errors import ModelError, require


def fetch_encoder(name: str, *, auto: str = "AutoModel") -> tuple[Any, Any]:
    """Return an encoder with its trained weights, and its tokenizer.

    Args:
        auto: The class of `transformers` that decides which heads the encoder gets.
    """
    advice = (
        "Give the name of an encoder on the Hugging Face hub, or a folder that holds one, "
        "with its tokenizer and safetensors weights."
    )
    with _transformers(name, advice) as library:
        config = library.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.is_encoder_decoder:
            raise ValueError("it is an encoder-decoder")
        model = getattr(library, auto).from_pretrained(
            name, config=config, use_safetensors=True, trust_remote_code=False
        )
        return model.to(torch.float32), _tokenizer(library, name)


def rebuild_encoder(folder: Path) -> tuple[Any, Any]:
    """Return an encoder with random weights, and its tokenizer, from a model folder."""
    with _transformers(str(folder), "The model folder is damaged: train it again.") as library:
        if not folder.is_dir():
            raise FileNotFoundError("no such folder")
        config = library.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        model = library.AutoModel.from_config(config, trust_remote_code=False)
        return model.to(torch.float32), _tokenizer(library, str(folder))


def save_encoder_config(folder: Path, model: Any, tokenizer: Any) -> None:
    """Write an encoder's configuration and tokenizer, without its weights."""
    model.config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def save_encoder(folder: Path, model: Any, tokenizer: Any) -> None:
    """Write an encoder so that `fetch_encoder` can read it."""
    with _transformers(str(folder), "Check that it can be written."):
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)


def _tokenizer(library: Any, name: str) -> Any:
    tokenizer = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    # Without its files a tokenizer loads all the same, and reads every word as unknown.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("its tokenizer has no vocabulary")
    return tokenizer


@contextmanager
def _transformers(name: str, advice: str) -> Iterator[Any]:
    """Yield `transformers` with its logging off, and turn its failures into a ModelError."""
    library = require("transformers", extra="train", purpose=f"The encoder {name}")
    logging = library.utils.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield library
    except Exception as error:  # The hub, tokenizers and safetensors share no narrower base.
        reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise ModelError(f"{name}: the encoder cannot be used: {reason}. {advice}") from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
