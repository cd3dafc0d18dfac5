import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

from mtt_tui.engines.local_nlu.embeddings import load_embeddings
from mtt_tui.engines.pipelines import DEFAULT_PIPELINE, RasaAccess, load_pipelines
from mtt_tui.engines.training import train_and_ask
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import EngineUnusable, InputError
from tests.paths import REPO

CONFIGS = REPO / "sample_data" / "configs"
TEXTS = ["a small mocha", "from Rome to La Paz", "howdy", "", "\ud800 " + "word " * 600]


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return Path(name)


@pytest.fixture
def minilm():
    pytest.importorskip("onnxruntime")
    try:
        load_embeddings()
    except EngineUnusable:
        pytest.skip("needs the model hub")
    return load_pipelines([CONFIGS / "minilm.yml"])[0]


def test_configs_are_named_by_file_and_told_apart():
    write("c/b.yml", "language: en\npipeline: null\n")
    write("c/a.yaml", "engine: local\n")
    write("c/notes.txt", "no config")
    pipelines = load_pipelines([Path("c"), Path("c/b.yml")])
    assert [(each.name, each.kind) for each in pipelines] == [("a", "local"), ("b", "rasa")]


def test_two_configs_of_one_name_are_refused():
    with pytest.raises(InputError, match="same name"):
        load_pipelines([write("a/config.yml", "engine: local"), write("b/config.yml", "pipeline: []")])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a training config"),
        ("nlu: []", "not a training config"),
        ("engine: mix", "c.yml:1: .*`engine: local`"),
        ("engine: local\nformat: 2\nnew: 1", "c.yml:2: .*Upgrade"),
        ("engine: local\npipeline: []", "c.yml:2: `pipeline` is not a setting"),
        ("engine: local\nintents: 3", "c.yml:2: settings are expected"),
        ("engine: local\nintents:\n  cots: 1", "c.yml:3: `cots`.*cost"),
        ("engine: local\nintents:\n  cost: true", "c.yml:3: `cost` must be"),
        ("engine: local\nintents:\n  cost: 0", "c.yml:3: `cost` must be"),
        ("engine: local\nintents:\n  embeddings: bert", "c.yml:3: .*all-MiniLM-L6-v2"),
        ("engine: local\nlanguage: [en]", "c.yml:2: `language`"),
    ],
)
def test_a_bad_config_names_its_line(text, message):
    with pytest.raises(InputError, match=message):
        load_pipelines([write("c.yml", text)])


def test_the_shipped_tfidf_config_is_the_default():
    assert load_pipelines([CONFIGS / "tfidf.yml"])[0].local_settings() == DEFAULT_PIPELINE.local_settings()


def test_mtt_toml_names_a_config_beside_itself(mtt, rasa_file):
    write("conf/loose.yml", "engine: local\nintents: {cost: 0.01}")
    write("conf/mtt.toml", '[nlu.loose]\nkind = "local"\npipeline = "loose.yml"\n')
    options = ["--train", rasa_file, "-c", "conf/mtt.toml", "--nlu-engine", "loose", "--json"]
    assert "config loose" in mtt("run", rasa_file, *options).json["engines"]["nlu"]


def test_minilm_knows_words_that_no_sample_has(minilm):
    samples = {"animal": ("dog", "cat", "horse"), "drink": ("tea", "coffee", "juice")}
    cases = tuple(Case(word, intent) for intent, words in samples.items() for word in words)
    question = (
        Dataset(Path("words.tsv"), "tsv", cases),
        ["puppy", "kitten", "espresso", "lemonade"],
        RasaAccess(),
    )
    right = ["animal", "animal", "drink", "drink"]
    assert [answer.intent for answer in train_and_ask(minilm, *question).answers] == right
    assert [answer.intent for answer in train_and_ask(DEFAULT_PIPELINE, *question).answers] != right


def test_answers_depend_on_neither_the_process_nor_the_other_texts(minilm, rasa_file, monkeypatch):
    dataset = load_dataset(rasa_file)
    here = train_and_ask(minilm, dataset, TEXTS, RasaAccess())
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        there = pool.submit(train_and_ask, minilm, dataset, TEXTS[:0:-1], RasaAccess()).result()
    assert (there.info, there.answers) == (here.info, here.answers[:0:-1])


def test_a_minilm_model_is_saved_and_runs_only_with_the_same_files(mtt, minilm, rasa_file, monkeypatch):
    model = mtt("train", "nlu", "-c", CONFIGS / "minilm.yml").out.strip()
    folder = shutil.copytree(Path(os.environ["MTT_CACHE"], "embeddings/all-MiniLM-L6-v2"), Path("offline"))
    monkeypatch.setenv("MTT_CACHE", "empty")
    monkeypatch.setenv("MTT_MINILM", str(folder))
    summary = mtt("run", rasa_file, "-m", model, "--json").json
    assert (summary["pass_rate"], "with MiniLM" in summary["engines"]["nlu"]) == (1, True)

    other = folder.rename("other")
    monkeypatch.setenv("MTT_MINILM", str(other))
    with (other / "tokenizer.json").open("a") as file:
        file.write("\n")
    assert "other files of all-MiniLM-L6-v2" in mtt("run", rasa_file, "-m", model).err
    (other / "tokenizer.json").unlink()
    assert "lacks tokenizer.json" in mtt("run", rasa_file, "-m", model).err
