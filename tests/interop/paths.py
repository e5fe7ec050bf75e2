"""Where third-party programs and models are installed. Git ignores it."""

from pathlib import Path

TOOLS = Path(__file__).parents[2] / ".tools"
GGUF_FILE = TOOLS / "models" / "SmolLM2-135M-Instruct-Q8_0.gguf"
