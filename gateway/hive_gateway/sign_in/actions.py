"""The way back in for an owner who has the server but not the password."""

from collections.abc import AsyncIterator

from hive_core.actions import Call, action
from hive_core.schema import Model, Secret
from hive_core.service.discovery import resource
from hive_core.service.runtime import Service
from hive_gateway.gateway import Gateway
from hive_gateway.sign_in.account import new_link
from hive_gateway.sign_in.attempts import Attempts


class SignInLink(Model):
    url: Secret
    """It works once, for 24 hours. Its path and query work under any address of this install."""


@resource
async def attempts(service: Service) -> AsyncIterator[Attempts]:
    yield Attempts()


@action("owner.signInLink", "admin", tool=False)
async def sign_in_link(call: Call) -> SignInLink:
    """Makes a one-time link that sets the dashboard's password and ends every session. Earlier links stop working."""
    gateway = call.use(Gateway)
    return SignInLink(url=gateway.config.local_url + await new_link(gateway, void_others=True))
