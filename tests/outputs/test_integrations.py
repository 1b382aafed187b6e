"""The adapters, with the real libraries and a Chroma inside this process."""

import importlib
import socket
import sys

import pytest
from made_up import hostile_result, result_of, row

from unbraid import UnbraidError

WORDS = ("wifi", "ports", "tablet", "night")


def vector(text):
    return [0.01 + text.count(word) for word in WORDS]


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """Keep the libraries from sending telemetry or downloading anything."""
    for name in ("ANONYMIZED_TELEMETRY", "LANGSMITH_TRACING"):
        monkeypatch.setenv(name, "false")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was opened"))


@pytest.fixture
def chroma(tmp_path):
    import chromadb

    settings = chromadb.Settings(anonymized_telemetry=False)
    return chromadb.PersistentClient(tmp_path / "chroma", settings)


def test_langchain_indexes_a_chat_once_however_often_it_is_loaded(saved, result, chroma):
    from langchain_chroma import Chroma
    from langchain_core.embeddings import Embeddings

    from unbraid.integrations.langchain import UnbraidLoader

    class WordCounts(Embeddings):
        def embed_query(self, text):
            return vector(text)

        def embed_documents(self, texts):
            return list(map(vector, texts))

    store = Chroma("chat", WordCounts(), client=chroma)
    for source in (saved, result):
        for batch in UnbraidLoader(source).batches(3):
            store.add_documents(batch)

    [found] = store.similarity_search("ports ports", k=1, filter={"channel": "help"})
    assert "ss -tlnp" in found.page_content and found.metadata["url"] == ""
    assert sorted(store.get()["ids"]) == sorted(chunk["id"] for chunk in result.chunks())
    assert len(store.add_documents(UnbraidLoader(hostile_result()).load())) == 1


def test_no_batch_of_a_large_chat_is_more_than_chroma_takes(chroma):
    from unbraid.integrations.langchain import UnbraidLoader

    chat = result_of(
        *[row("ana", "hello")] * (most := chroma.get_max_batch_size()) + [row("b", "c")]
    )
    sizes = [len(batch) for batch in UnbraidLoader(chat).batches()]

    assert max(sizes) <= most < sum(sizes)


def test_llama_index_finds_a_topic_and_embeds_only_its_text(saved, result, chroma):
    from llama_index.core import MockEmbedding, StorageContext, VectorStoreIndex
    from llama_index.vector_stores.chroma import ChromaVectorStore

    from unbraid.integrations.llama_index import UnbraidReader

    class WordCounts(MockEmbedding):
        def _get_text_embedding(self, text):
            return vector(text)

        _get_query_embedding = _get_text_embedding

    documents = UnbraidReader(min_chars=30).load_data(saved, extra_info={"site": "forum"})
    store = ChromaVectorStore(chroma.create_collection("chat", embedding_function=None))
    model = WordCounts(len(WORDS))
    storage = StorageContext.from_defaults(vector_store=store)
    index = VectorStoreIndex(documents, storage_context=storage, embed_model=model)

    [found] = index.as_retriever(similarity_top_k=1).retrieve("wifi")
    first = next(result.chunks())
    assert (found.node_id, found.text, found.metadata["site"]) == (
        first["id"],
        first["text"],
        "forum",
    )
    assert len(documents) == 3
    assert first["metadata"]["hash"] not in documents[0].get_content("embed")


def test_an_adapter_refuses_to_hide_deletions(saved):
    from unbraid.integrations.langchain import UnbraidLoader

    with pytest.raises(UnbraidError, match="which chunks are gone"):
        UnbraidLoader(saved, changed_since=saved).load()


def test_an_export_is_split_first(raw_log):
    from unbraid.integrations.langchain import UnbraidLoader

    assert "use udisksctl" in "".join(each.page_content for each in UnbraidLoader(raw_log).load())


@pytest.mark.parametrize(
    ("adapter", "library", "extra"),
    [
        ("langchain", "langchain_core", "langchain"),
        ("llama_index", "llama_index.core", "llama-index"),
    ],
)
def test_a_missing_library_gives_its_install_command(monkeypatch, adapter, library, extra):
    monkeypatch.delitem(sys.modules, f"unbraid.integrations.{adapter}", raising=False)
    monkeypatch.setitem(sys.modules, library, None)

    with pytest.raises(UnbraidError, match=rf"pip install .*\[{extra}\]"):
        importlib.import_module(f"unbraid.integrations.{adapter}")
