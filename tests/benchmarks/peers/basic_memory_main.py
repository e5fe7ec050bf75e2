"""Runs in basic-memory's environment: its own command, once fastembed knows and has our embedding model."""

import os

from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType

model = os.environ["BASIC_MEMORY_SEMANTIC_EMBEDDING_MODEL"]
TextEmbedding.add_custom_model(
    model, PoolingType.MEAN, True, ModelSource(hf=model), dim=384, model_file="onnx/model_quantized.onnx"
)
# Downloads it now, so that no measured time includes that.
TextEmbedding(model, cache_dir=os.environ["BASIC_MEMORY_SEMANTIC_EMBEDDING_CACHE_DIR"], lazy_load=True)

from basic_memory.cli.main import app  # noqa: E402

app()
