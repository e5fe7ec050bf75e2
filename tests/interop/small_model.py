"""Downloads a small chat model and converts it to GGUF. `python -m tests.interop.small_model` prints its path."""

import json
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

from tests.interop.paths import GGUF_FILE, TOOLS

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"


def convert():
    def download(file):
        return Path(hf_hub_download(NAME, file, cache_dir=TOOLS / "huggingface"))

    config = json.loads(download("config.json").read_bytes())
    GGUF_FILE.parent.mkdir(parents=True, exist_ok=True)
    unfinished = GGUF_FILE.with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, config, json.loads(download("tokenizer.json").read_bytes()))
    _add_weights(writer, config, download("model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.replace(GGUF_FILE)


def _add_shape(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer, config, tokenizer):
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _add_weights(writer, config, file):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in _tensors(file):
        if count := heads.get(name.split(".")[-2]):
            # Transformers rotates a head's two halves against each other, and llama.cpp its adjacent pairs.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)


def _tensors(file):
    """The weights are bfloat16, which numpy lacks, and so the safetensors package cannot give them to it."""
    data = np.memmap(file, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__":
            begin, end = entry["data_offsets"]
            values = gguf.dequantize(data[start + begin : start + end], gguf.GGMLQuantizationType[entry["dtype"]])
            yield name, values.reshape(entry["shape"])


if __name__ == "__main__":
    if not GGUF_FILE.exists():
        convert()
    print(GGUF_FILE)
