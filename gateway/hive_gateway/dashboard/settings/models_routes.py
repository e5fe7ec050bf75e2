from dataclasses import dataclass

from fastapi import Response

from hive_core.errors import Conflict
from hive_gateway.dashboard.names import made_up_id
from hive_gateway.dashboard.navigation import Nav
from hive_gateway.dashboard.page import Page, notice, page_router

nav = Nav("Models", "/settings/models", 20, under="/settings")
router = page_router(nav.path)


@dataclass(frozen=True)
class Preset:
    title: str
    base_url: str
    example: str
    key_name: str = ""
    api: str = "openai"


PRESETS = {
    "ollama": Preset("Ollama", "http://{here}:11434/v1", "llama3.2"),
    "llama-cpp": Preset("llama.cpp", "http://{here}:8080/v1", "default"),
    "openrouter": Preset("OpenRouter", "https://openrouter.ai/api/v1", "openai/gpt-4o-mini", "OPENROUTER_API_KEY"),
    "openai": Preset("OpenAI", "https://api.openai.com/v1", "gpt-4o-mini", "OPENAI_API_KEY"),
    "anthropic": Preset(
        "Anthropic", "https://api.anthropic.com", "claude-sonnet-4-5", "ANTHROPIC_API_KEY", "anthropic"
    ),
    "custom": Preset("Other", "", "my-model"),
}


@router.get("")
async def show(page: Page, preset: str = "") -> Response:
    return await page.show(
        "settings/models.html",
        models=page.read("models.list"),
        presets=PRESETS,
        chosen=preset if preset in PRESETS else "ollama",
        here="host.docker.internal" if page.gateway.config.in_container else "localhost",
    )


@router.post("")
async def add(page: Page) -> Response:
    fields = {name: value.strip() for name, value in (await page.form()).items()}
    id, key = fields.get("id", ""), fields.pop("key", None)
    # `models.add` would replace it, and a preset suggests the same name each time.
    if any(model["id"] == id for model in (await page.call("models.list"))["models"]):
        raise Conflict(f"There is already a model named {id}. Choose another name, or remove that one first.")
    if key:
        taken = [entry["key"] for entry in (await page.call("env.list"))["keys"]]
        fields.setdefault("keyName", made_up_id(f"model {id} key", "key", "_", taken).upper())
    model = await page.call("models.add", **fields)
    if key:  # Second, so that a form that is refused replaces no key.
        await page.call("env.set", key=model["keyName"], value=key)
    return notice(f"Added {id}. Test its connection above, then give it to an agent.")


@router.post("/test")
async def test(page: Page) -> Response:
    report = await page.call("models.test", **await page.form())
    if report["ok"]:
        return notice(f"{report['detail']} It took {report['milliseconds']:,} ms.")
    return notice(report["detail"], "bad")
