"""Vectors, and searching by them. Nothing here uses the network."""

import json
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import graphdb
from graphdb.cli import main
from graphdb.code import context, embed, index, search


def names(db, text, model=None, mode="semantic", **options):
    found = search(db, text, mode=mode, model=model, **options)
    return [each.qualified_name for each in found.matches]


def vectors(db):
    query = """MATCH (n) WHERE n._text_hash IS NOT NULL
    RETURN n.qualified_name, n._text_vector, n._neighbour_vector"""
    return {name: rest for name, *rest in db.query(query)}


def test_meaning_finds_what_words_do_not(db, shop, model):
    embed(db, model)
    assert names(db, "levy", mode="text") == []
    assert names(db, "levy", model)[0] == names(db, "levy", model, "hybrid")[0] == "shop.prices.net"
    assert names(db, "address", model, "hybrid")[0] == "shop.mail.send_letter"
    found = context(db, "levy", mode="hybrid", model=model).pieces
    assert found[0].qualified_name == "shop.prices.net"


def test_neighbours_are_kept_apart_and_fused(db, repo, model):
    repo.index({"m.py": "def vat(): 0\ndef post(): 0\ndef z(): vat(); post()\ndef a(): 0\n"})
    embed(db, model)
    found = vectors(db)
    assert found["m.z"][0] == found["m.a"][0] and found["m.a"][1] is None
    total = np.add(list(found["m.vat"][0]), list(found["m.post"][0]))
    assert list(found["m.z"][1]) == pytest.approx(total / np.linalg.norm(total))
    assert names(db, "levy", model)[:2] == ["m.vat", "m.z"]


def test_only_what_changed_is_embedded_and_a_wipe_gives_the_same(db, env, shop, model):
    env.project(strict=True)
    steps = []
    first = embed(db, model, progress=lambda *step: steps.append(step))
    assert (first.dimensions, steps[-1]) == (5, (first.embedded, first.embedded))
    assert embed(db, model).embedded == 0
    shop.index()
    assert search(db, "post", mode="semantic", model=model).warnings == []
    shop.index({"shop/mail.py": "from shop.prices import net\nclass Stamp:\n  x = net(1)\n"})
    shop.index()
    found = search(db, "post", mode="semantic", model=model)
    assert "shop.mail.send_letter" not in [each.qualified_name for each in found.matches]
    assert "graphdb code embed" in found.warnings[0]
    model.texts.clear()
    assert embed(db, model).embedded == 2
    assert not any("tax" in text for text in model.texts)
    assert search(db, "post", mode="semantic", model=model).warnings == []
    incremental = vectors(db)
    shop.index(wipe=True)
    assert search(db, "post", mode="semantic", model=model).warnings == found.warnings
    with pytest.raises(graphdb.ValidationError, match="made by a function"):
        embed(db)
    embed(db, model)
    assert vectors(db) == incremental


def test_a_repository_is_not_crowded_out(db, shop, model, tmp_path):
    (tmp_path / "big").mkdir()
    (tmp_path / "big/a.py").write_text("".join(f"def vat_{n}(): vat_0()\n" for n in range(150)))
    index(db, tmp_path / "big")
    embed(db, model)
    assert names(db, "levy", model, repository="repo")[0] == "shop.prices.net"


@pytest.mark.parametrize("row", [[1, 2], [1, 2, 3, 4, 5]])
def test_another_model_is_refused_unless_it_replaces(db, shop, model, row):
    def other(texts):
        return [row] * len(texts)

    embed(db, model)
    before = vectors(db)
    for call in lambda: embed(db, other), lambda: names(db, "levy", other):
        with pytest.raises(graphdb.ValidationError, match=r"5 dimensions.*--replace"):
            call()
    with pytest.raises(graphdb.ValidationError, match="made by a function; pass it"):
        names(db, "levy")
    assert vectors(db) == before
    shop.index({"shop/mail.py": ""})
    assert embed(db, other, replace=True).dimensions == len(row)
    assert len(names(db, "levy", other)) == 10


def test_a_function_that_gives_no_vectors(db, shop):
    for function in [
        lambda texts: None,
        lambda texts: [[1.0]],
        lambda texts: [["a"]] * len(texts),
        lambda texts: [[]] * len(texts),
        lambda texts: [[float("nan")]] * len(texts),
        lambda texts: [[1] * len(text) for text in texts],
        lambda texts: [[1] * len(texts)] * len(texts),
    ]:
        with pytest.raises(graphdb.ValidationError, match="the model"):
            embed(db, function)
        assert vectors(db) == {}


def test_without_the_extra(db, shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(graphdb.NotFoundError, match=r"graphdb-engine\[embeddings\]"):
        embed(db)
    assert names(db, "tax", mode="text")[0] == "shop.prices.net"


@pytest.fixture
def folder(tmp_path):
    """A model that looks each word up in a table."""
    onnx, *_ = map(pytest.importorskip, ("onnx", "onnxruntime", "tokenizers"))
    make, types, folder = onnx.helper, onnx.TensorProto, tmp_path / "model"
    table = np.array([[0, 0, 9], [0, 0.01, 0], [1, 0, 0], [1, 0, 0]], np.float32)
    graph = make.make_graph(
        [make.make_node("Gather", ["table", "input_ids"], ["out"])],
        "tiny",
        [make.make_tensor_value_info("input_ids", types.INT64, ["batch", "length"])],
        [make.make_tensor_value_info("out", types.FLOAT, ["batch", "length", 3])],
        [onnx.numpy_helper.from_array(table, "table")],
    )
    folder.mkdir()
    opsets = [make.make_opsetid("", 13)]
    onnx.save(make.make_model(graph, opset_imports=opsets, ir_version=8), folder / "model.onnx")
    vocabulary = {"[PAD]": 0, "[UNK]": 1, "tax": 2, "levy": 3}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def test_a_folder_is_remembered(shop, folder, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, ["code", *arguments, "--db", str(tmp_path / "cli")]).output

    run("index", str(shop.root))
    assert f"texts with {folder}" in run("embed", "--model", str(folder))
    assert "Embedded 0 texts" in run("embed")
    best = json.loads(run("search", "levy", "--mode", "semantic", "--format", "json"))[0]
    assert (best["qualified_name"], best["score"]) == ("shop.prices.net", pytest.approx(0.75, 0.02))
    (folder / "model.onnx").write_bytes(b"junk")
    assert "can't load the model" in run("embed")
    (folder / "model.onnx").unlink()
    assert "there is no model in" in run("search", "levy", "--mode", "hybrid")


def test_the_hub_is_asked_only_for_what_is_not_here(db, shop, folder, monkeypatch):
    here, fetched = set(), []

    def download(name, file, *, local_files_only):
        if name != "Xenova/all-MiniLM-L6-v2" or (local_files_only and file not in here):
            raise OSError("not found")
        fetched.extend([] if local_files_only else [file])
        here.add(file)
        return str(folder / file.removeprefix("onnx/"))

    monkeypatch.setattr(pytest.importorskip("huggingface_hub"), "hf_hub_download", download)
    with pytest.raises(graphdb.NotFoundError, match="from Hugging Face: not found"):
        embed(db, "nobody/nothing")
    embed(db)
    assert names(db, "levy")[0] == "shop.prices.net"
    assert fetched == ["onnx/model.onnx", "tokenizer.json"]
