"""One model endpoint as the owner describes it."""

from decimal import Decimal
from typing import Annotated, Literal

import httpx2
from pydantic import Field, StringConstraints, model_validator
from sqlalchemy.ext.asyncio import AsyncSession

from hive_core.actions.manifest import Channel, Reach
from hive_core.errors import NotFound
from hive_core.schema import Model, Slug
from hive_providers.env.store import KeyName
from hive_providers.models.tables import ModelRow
from hive_providers.web.urls import Url

Api = Literal["openai", "anthropic"]
Dollars = Annotated[Decimal, Field(ge=0, max_digits=14, decimal_places=6)]

HOW_TO_ADD = (
    "The owner adds one in the dashboard, or with: hive call models.add "
    """'{"id": "local", "api": "openai", "baseUrl": "http://localhost:11434/v1", "model": "llama3.2"}'"""
)


class Price(Model):
    """US dollars for a million tokens."""

    input: Dollars
    output: Dollars


class Endpoint(Model):
    id: Slug
    """Your name for it, which agents use."""
    api: Api
    """`openai` for Ollama, llama.cpp, OpenRouter and every other server with Chat Completions."""
    base_url: Url
    model: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
    """The server's name for it."""
    key_name: KeyName | None = None
    """The name of the shared-env key to send, not the key itself."""
    reach: Reach | None = None
    """`fleet` on a private address, and otherwise `internet`."""
    channel_class: Channel | None = None
    """`internal` on the internet, and otherwise `local-only`."""
    price: Price | None = None
    """Free on a private address, and otherwise unknown."""

    @property
    def url(self) -> httpx2.URL:
        return httpx2.URL(self.base_url + ("/chat/completions" if self.api == "openai" else "/v1/messages"))

    @property
    def output_limit_field(self) -> str:
        """OpenAI's reasoning models refuse `max_tokens`, and Ollama ignores the field that replaced it."""
        is_openai = self.url.host == "api.openai.com" or self.url.host.endswith(".openai.azure.com")
        return "max_completion_tokens" if is_openai else "max_tokens"


class NewEndpoint(Endpoint):
    @model_validator(mode="after")
    def _tidy_base_url(self) -> "NewEndpoint":
        """People paste a bare host, a base URL or a whole endpoint, and mean the same."""
        url = httpx2.URL(self.base_url)
        if url.userinfo or url.query:
            raise ValueError("baseUrl must hold no password or query. Save a key with env.set, and give its keyName")
        path = url.path.rstrip("/")
        if self.api == "openai":
            path = path.removesuffix("/chat/completions") if path else "/v1"
        else:
            path = path.removesuffix("/messages").removesuffix("/v1")
        self.base_url = str(url.copy_with(path=path, fragment=None))
        return self


async def find_endpoint(db: AsyncSession, id: str) -> Endpoint:
    row = await db.get(ModelRow, id)
    if row is None:
        raise NotFound(f"There is no model named {id}. {HOW_TO_ADD}", code="no-model")
    return Endpoint.model_validate(row)
