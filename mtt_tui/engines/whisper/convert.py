"""Whisper's published weights to CTranslate2's form. CTranslate2's own converter would need torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  It teaches NumPy bfloat16.
import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

_TIMESTAMP_STEP = 0.02


def convert(source: Path, destination: Path) -> None:
    """Writes an int8 model into the existing folder `destination`."""
    config = _read_json(source / "config.json")
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    with safe_open(source / "model.safetensors", "np") as file:
        weights = _Weights(file)
        _fill_encoder(spec.encoder, weights)
        _fill_decoder(spec.decoder, weights)
    spec.register_vocabulary(_vocabulary(source / "tokenizer.json", config["vocab_size"]))
    _fill_config(spec.config, config | _read_json(source / "generation_config.json"))
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(destination))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(source / name, destination / name)


class _Weights:
    """Copies tensors, by their names in the safetensors file, into the parts of a spec."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self._file.get_tensor(f"model.{name}"), dtype=np.float32)

    def linear(self, spec: Any, name: str) -> None:
        spec.weight, spec.bias = self[f"{name}.weight"], self[f"{name}.bias"]

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self[f"{name}.weight"], self[f"{name}.bias"]

    def attention(self, spec: Any, name: str, *stacks: str) -> None:
        """Each of `stacks` (`"q"`, `"kv"`) names the projections that share one linear layer."""
        self.norm(spec.layer_norm, f"{name}_layer_norm")
        biases = {part: self[f"{name}.{part}_proj.bias"] for part in "qv"}
        biases["k"] = np.zeros_like(biases["q"])  # Whisper's keys have no bias.
        for linear, stack in zip(spec.linear[:-1], stacks, strict=True):
            linear.weight = np.concatenate([self[f"{name}.{part}_proj.weight"] for part in stack])
            linear.bias = np.concatenate([biases[part] for part in stack])
        self.linear(spec.linear[-1], f"{name}.out_proj")

    def layers(self, spec: Any, side: str) -> None:
        """What the encoder and the decoder have in common."""
        spec.position_encodings.encodings = self[f"{side}.embed_positions.weight"]
        self.norm(spec.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(spec.layer):
            name = f"{side}.layers.{number}"
            self.attention(layer.self_attention, f"{name}.self_attn", "qkv")
            self.norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            self.linear(layer.ffn.linear_0, f"{name}.fc1")
            self.linear(layer.ffn.linear_1, f"{name}.fc2")


def _fill_encoder(spec: Any, weights: _Weights) -> None:
    weights.linear(spec.conv1, "encoder.conv1")
    weights.linear(spec.conv2, "encoder.conv2")
    weights.layers(spec, "encoder")


def _fill_decoder(spec: Any, weights: _Weights) -> None:
    spec.embeddings.weight = spec.projection.weight = weights["decoder.embed_tokens.weight"]
    weights.layers(spec, "decoder")
    for number, layer in enumerate(spec.layer):
        weights.attention(layer.attention, f"decoder.layers.{number}.encoder_attn", "q", "kv")


def _fill_config(config: Any, settings: dict[str, Any]) -> None:
    config.suppress_ids = settings.get("suppress_tokens") or []
    config.suppress_ids_begin = settings.get("begin_suppress_tokens") or []
    config.alignment_heads = settings.get("alignment_heads") or []
    config.lang_ids = sorted(settings.get("lang_to_id", {}).values())


def _vocabulary(tokenizer: Path, size: int) -> list[str]:
    ids = Tokenizer.from_file(str(tokenizer)).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    # Older tokenizer files leave out the timestamp tokens at the end.
    return tokens + [f"<|{step * _TIMESTAMP_STEP:.2f}|>" for step in range(size - len(tokens))]


def _read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))
