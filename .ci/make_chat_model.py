"""Fetches a tiny chat model and writes it as the 8-bit GGUF file that llama.cpp serves: FILE is the argument.

conda-forge's llama.cpp comes without its converter, which would also need PyTorch.
"""

import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import gguf
import ml_dtypes  # noqa: F401  (it teaches NumPy the weights' type, bfloat16)
import numpy as np
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError
from safetensors.numpy import load_file

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
EIGHT_BITS = gguf.GGMLQuantizationType.Q8_0


def describe_network(writer, config):
    facts = {
        writer.add_block_count: "num_hidden_layers",
        writer.add_context_length: "max_position_embeddings",
        writer.add_embedding_length: "hidden_size",
        writer.add_feed_forward_length: "intermediate_size",
        writer.add_head_count: "num_attention_heads",
        writer.add_head_count_kv: "num_key_value_heads",
        writer.add_layer_norm_rms_eps: "rms_norm_eps",
        writer.add_rope_freq_base: "rope_theta",
    }
    for add, name in facts.items():
        add(config[name])


def describe_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    pieces = {number: piece for piece, number in tokenizer["model"]["vocab"].items()}
    ids, controls = range(len(pieces)), [added["id"] for added in tokenizer["added_tokens"]]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([pieces[each] for each in ids])
    writer.add_token_types([gguf.TokenType["CONTROL" if each in controls else "NORMAL"] for each in ids])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def interleaved(weights, head_size):
    """Rotary embeddings pair the rows of a head's two halves, and llama.cpp wants each pair side by side."""
    within_head = np.arange(head_size).reshape(2, -1).ravel(order="F")
    return weights[np.add.outer(np.arange(0, len(weights), head_size), within_head).ravel()]


def add_weights(writer, folder, config):
    renamed = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source, stored in load_file(folder / "model.safetensors").items():
        name, weights = renamed[source.removesuffix(".weight")] + ".weight", stored.astype(np.float32)
        if ".attn_q." in name or ".attn_k." in name:
            weights = interleaved(weights, config["hidden_size"] // config["num_attention_heads"])
        if weights.ndim > 1:
            writer.add_tensor(name, gguf.quantize(weights, EIGHT_BITS), raw_dtype=EIGHT_BITS)
        else:
            writer.add_tensor(name, weights)


def make(target, folder):
    for name in FILES:
        hf_hub_download(MODEL, name, local_dir=folder)
    config, writer = json.loads((folder / "config.json").read_text()), gguf.GGUFWriter(target, "llama")
    describe_network(writer, config)
    describe_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        try:
            make(sys.argv[1], Path(scratch))
        except (HfHubHTTPError, LocalEntryNotFoundError) as error:
            print(f"The hub does not serve {MODEL}: {error}", file=sys.stderr)
            sys.exit(os.EX_UNAVAILABLE)
