"""A service with actions of the kinds that the product does not have yet, to try each stage of the guard."""

import hashlib
import secrets

from hive_core.actions import Action, Call, DataClass, Facts, action
from hive_core.schema import Model
from hive_core.service.connection import run_until_stopped, serve
from hive_core.service.runtime import Service
from hive_core.settings import Settings

prices = {"book": "10"}
orders = []


class Text(Model):
    text: str


class Item(Model):
    item: str


@action("fixture.draw", "outward", capability="fixture")
async def draw(call: Call) -> Text:
    """Returns a random value."""
    return Text(text=secrets.token_hex(8))


@action("fixture.pay", "spend", capability="brain-read")
async def pay(call: Call) -> Text:
    """Would pay."""
    return Text(text="paid")


@action("fixture.reprice", "admin")
async def reprice(call: Call, item: str, price: str) -> Text:
    """Changes a price."""
    prices[item] = price
    return Text(text=",".join(orders))


async def _quote(call: Call, args: Item) -> Facts:
    return Facts(summary=f"Order a {args.item}", amount=prices[args.item])


@action("fixture.order", "outward", capability="fixture", prepare=_quote)
async def order(call: Call, args: Item) -> Text:
    """Orders at the quoted price."""
    orders.append(args.item)
    return Text(text=prices[args.item])


@action("fixture.useKey", "read", capability="fixture", secrets=["FIXTURE_TOKEN"])
async def use_key(call: Call, key: str) -> Text:
    """Reads a shared-env value, and carelessly returns it beside its hash."""
    value = await call.secret(key)
    return Text(text=f"{hashlib.sha256(value.encode()).hexdigest()} {value}")


@action("fixture.relay", "outward", capability="fixture", uses=["fixture.draw"])
async def relay(call: Call, name: str, arguments: dict) -> Text:
    """Calls another action for its caller."""
    return Text(text=str(await call.invoke(name, arguments)))


@action("fixture.diary", "read", capability="fixture")
async def diary(call: Call) -> Text:
    """Returns CONFIDENTIAL text."""
    call.label(DataClass.CONFIDENTIAL)
    return Text(text="Dear diary")


@action("fixture.crash", "outward", capability="fixture")
async def crash(call: Call) -> Text:
    """Has a bug."""
    raise ZeroDivisionError


if __name__ == "__main__":
    actions = [value for value in globals().values() if isinstance(value, Action)]
    run_until_stopped(serve(Service("fixture", Settings.from_environment(), actions)))
