import base64

from fastapi import Response
from starlette.datastructures import UploadFile

from hive_core.errors import Invalid, TooLarge
from hive_gateway.dashboard.navigation import Nav
from hive_gateway.dashboard.page import Page, notice, page_router

nav = Nav("Skills", "/brain/skills", 60, under="/brain")
router = page_router(nav.path)


@router.get("")
async def browse(page: Page) -> Response:
    return await page.show("brain/skills.html", skills=page.read("skills.list"), agents=page.read("agents.list"))


@router.post("/install")
async def install(page: Page) -> Response:
    largest = page.gateway.registry.find("skills.install")[0].max_bytes * 3 // 4
    if int(page.request.headers.get("content-length", 0)) > largest:
        raise TooLarge("That zip is too large for a skill. Zip the skill's own folder.")
    async with page.request.form() as form:
        fields, file = await page.form(), form.get("zip")
        if not (isinstance(file, UploadFile) and file.filename):
            if "url" not in fields:
                raise Invalid("Choose a zip, or give a git URL.")
            skill = await page.call("skills.installFromGit", **fields)
        elif fields.keys() & {"url", "ref"}:
            raise Invalid("Choose a zip or give a git URL and its ref, but not both.")
        else:
            skill = await page.call("skills.install", zipBase64=base64.b64encode(await file.read()).decode(), **fields)
    return notice(f"Installed {skill['name']}.{'' if skill['agents'] else ' Now enable it for an agent.'}")


@router.get("/{name}")
async def read(page: Page, name: str) -> Response:
    query = page.query("path", "offset")
    file = page.read("skills.read", name=name, **query)
    return await page.show("brain/skill_file.html", name=name, path=query.get("path", "SKILL.md"), file=file)
