import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from email.message import EmailMessage
from io import BytesIO
from pathlib import Path

import docx
import openpyxl
import pptx
import pytest

from tests.support.api import eventually, unique
from tests.support.documents import pdf, upload, word
from tests.support.install import is_alive

DOCUMENTS = Path(__file__).parents[4] / "shared" / "data" / "documents"
PHRASE = "Renée Müller aus Zürich"


def saved(document):
    document.save(buffer := BytesIO())
    return buffer.getvalue()


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return saved(book)


def slides(title):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = title
    return saved(deck)


def mail(html):
    message = EmailMessage()
    message["Subject"] = "Visit"
    message.set_content(html, subtype="html", charset="iso-8859-1", cte="base64")
    message.add_attachment(b"\xff\xd8", maintype="image", subtype="jpeg", filename="photo.jpg")
    return bytes(message)


def zip_bomb():
    with (
        zipfile.ZipFile(buffer := BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("word/document.xml", "w") as member,
    ):
        for _ in range(520):
            member.write(bytes(2**20))
    return buffer.getvalue()


def text_of(owner, name, data):
    fed = owner.call("brain.feed", files=[upload(name, data)])
    assert fed["failures"] == []
    note = owner.call("brain.read", id=fed["imported"][0]["id"])
    assert note["trust"] == "untrusted"
    return " ".join(note["text"].split())


def fresh_file():
    return upload("note.txt", unique("text").encode())


FILES = {
    "letter.PDF": lambda: pdf(PHRASE),
    "letter.docx": lambda: word("Letter", PHRASE),
    "deck.pptx": lambda: slides(PHRASE),
    "book.xlsx": lambda: workbook([PHRASE]),
    "page.html": lambda: f'<meta charset="windows-1252"><script>x</script><p>{PHRASE}</p>'.encode("cp1252"),
    "mail.eml": lambda: mail(f"<p>{PHRASE}</p>"),
    "escaped.json": lambda: json.dumps({"who": PHRASE}).encode(),
    "emoji.json": lambda: f'{{"name": "Sifo 👨‍🔧 ✅", "who": "{PHRASE}"}}'.encode(),
    "excel.csv": lambda: f"Gäste\r\n\r\nname;sum\r\n{PHRASE};1,5\r\n".encode("utf-8-sig"),
    "windows.csv": lambda: f"name;sum\r\n{PHRASE};1,5\r\n".encode("cp1252"),
    "short.txt": lambda: f"{PHRASE}, Besançon".encode("cp1252"),
    "notepad.txt": lambda: PHRASE.encode("utf-16"),
    "log.txt": lambda: PHRASE.replace("Müller", "\x1b[1;31mMüller\x1b[0m").encode(),
    "nul.md": lambda: f"# {PHRASE}\0\n".encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_each_kind_of_file_yields_its_text(owner, name):
    assert PHRASE in text_of(owner, name, FILES[name]())


def test_cells_keep_their_values(owner):
    data = workbook(["zip", "land", "phone", "day"], ["00123", "NA", 4915112345678, date(2031, 3, 14)], ["00124"])
    assert "| 00123 | NA | 4915112345678 | 2031-03-14 | | 00124 | | | |" in text_of(owner, "cells.xlsx", data)


@pytest.mark.skipif(not DOCUMENTS.exists(), reason="needs the sample documents")
def test_real_documents_yield_their_phrases(owner):
    for sample in map(json.loads, (DOCUMENTS / "expected.jsonl").read_text().splitlines()):
        assert sample["phrase"] in text_of(owner, sample["file"], (DOCUMENTS / sample["file"]).read_bytes())


def test_bad_files_are_named_and_the_rest_go_on(owner):
    bad = {
        "scan.pdf": (pdf(""), "no text"),
        "empty.txt": (b"", "empty"),
        "cut.docx": (word("Cut")[:900], "could not be read"),
        "fake.pdf": (b"just words", "could not be read"),
        "photo.jpg": (b"\xff\xd8\xff", "kind of file"),
        "program.txt": (bytes(range(256)) * 20, "not text"),
        "noise.eml": (bytes(range(255, 0, -1)) * 20, "not a mail"),
        "bomb.docx": (zip_bomb(), "unpacks to more than"),
    }
    first, last = (upload(name, unique("text").encode()) for name in ("z.txt", "a.md"))
    files = [
        first,
        *(upload(name, data) for name, (data, _) in bad.items()),
        {"name": "x.txt", "dataBase64": "%"},
        last,
    ]
    fed = owner.call("brain.feed", files=files)
    assert [note["name"] for note in fed["imported"]] == ["z.txt", "a.md"]
    reasons = {failure["name"]: failure["reason"] for failure in fed["failures"]}
    assert "base64" in reasons.pop("x.txt")
    assert {name: bad[name][1] in reason for name, reason in reasons.items()} == dict.fromkeys(bad, True), reasons


def test_the_same_file_is_one_note_even_when_fed_at_once(owner):
    file, notes = fresh_file(), owner.call("brain.status")["notes"]
    with ThreadPoolExecutor(4) as pool:
        feeds = list(pool.map(lambda _: owner.call("brain.feed", files=[file, file]), range(4)))
    assert len({note["id"] for fed in feeds for note in fed["imported"]}) == 1
    assert [len(fed["imported"]) for fed in feeds] == [2] * 4
    assert owner.call("brain.status")["notes"] == notes + 1


def test_the_converter_is_confined_replaced_and_never_left_behind(new_hive):
    hive = new_hive(SOME_API_KEY="not-for-the-converter").start()

    def converter():
        assert hive.owner.call("brain.feed", files=[upload("a.docx", word(unique("text")))])["failures"] == []
        [process] = filter(is_alive, hive.part("brain").children())
        return process

    first = converter()
    assert converter() == first
    assert not {"SOME_API_KEY", "HIVE_HOME"} & first.environ().keys()

    with ThreadPoolExecutor() as pool:
        idle = first.cpu_times().user
        files = [upload("long.pdf", pdf(*["Some words. " * 200] * 100)), upload("b.docx", word(unique("text")))]
        feeding = pool.submit(hive.owner.call, "brain.feed", files=files)
        eventually(lambda: first.cpu_times().user > idle + 0.1)
        first.suspend()
        assert hive.owner.call("brain.feed", files=[fresh_file()])["imported"], "text does not wait behind the PDF"
        [quick] = [one for one in hive.part("brain").children() if one != first]
        assert not any("onnxruntime" in region.path for region in quick.memory_maps())
        quick.kill()
        first.kill()
        fed = feeding.result()
    assert [[file["name"] for file in fed[part]] for part in ("failures", "imported")] == [["long.pdf"], ["b.docx"]]

    second = converter()
    eventually(lambda: not is_alive(second), what="the idle converter's end")
    third = converter()
    hive.kill_part("brain")
    eventually(lambda: not is_alive(third))


def test_word_headers_and_footers_are_kept(owner):
    document = docx.Document()
    document.add_paragraph("Dear Ann")
    document.sections[0].header.paragraphs[0].text = "Acme\tLtd"
    document.sections[0].footer.paragraphs[0].text = "IBAN DE123"
    assert text_of(owner, "letter.docx", saved(document)) == "Acme Ltd Dear Ann IBAN DE123"


def test_a_large_json_file_that_is_cut_off_inside_a_string_is_read(owner):
    data = json.dumps({"payload": json.dumps([{"k": f"v{n}"} for n in range(60_000)])}).encode()[:-10]
    assert "v59998" in text_of(owner, "cut.json", data)


def test_a_changed_file_replaces_the_text_of_its_own_note_alone(owner):
    old, new, first, second = (unique(word).replace("-", "") for word in ("old", "new", "a", "b"))

    def feed(key, text, caller=owner):
        return caller.call("brain.feed", files=[upload("plan.md", text.encode()) | {"key": key}])["imported"][0]["id"]

    def found(word):
        return {hit["id"] for hit in owner.call("brain.search", query=word)["hits"]}

    edited, twin = feed(first, old), feed(second, old)
    assert found(old) == {edited, twin}
    assert feed(first, new) == feed(first, new) == edited
    assert (found(old), found(new)) == ({twin}, {edited})
    assert feed(first, "Another space", owner.new_app("brain-write")) != edited
    assert owner.call("brain.read", id=edited)["text"] == new


def multipart(kind, *parts):
    return f"Subject: S\nContent-Type: multipart/{kind}; boundary=X\n\n--X\n" + "\n--X\n".join(parts) + "\n--X--\n"


HTML = "Content-Type: text/html\n\n<p>{}</p>".format
MAILS = {
    "forwarded": (
        multipart("mixed", "\nsee", f"Content-Type: message/rfc822\n\nSubject: Bill\nFrom: a@b.c\n{HTML('total')}"),
        "Subject: S see Subject: Bill From: a@b.c total",
    ),
    "split": (
        multipart("mixed", HTML("first"), "Content-Type: application/pdf; name=a.pdf\n\nxx", HTML("second")),
        "Subject: S first Attachment: a.pdf second",
    ),
    "blank plain part": (multipart("alternative", "\n ", HTML("owed")), "Subject: S owed"),
    "stub": (multipart("alternative", "\nSee HTML", HTML("420 EUR by May")), "Subject: S 420 EUR by May"),
    "both versions": (multipart("alternative", "\nowed", HTML("owed")), "Subject: S owed"),
    "bom": ("\xef\xbb\xbfSubject: S\nContent-Transfer-Encoding: base64\n\naGVsbG8=", "Subject: S hello"),
    "cp1252": (
        "Subject: Grüße =?iso-8859-1?q?=80?=\nContent-Type: text/plain; charset=iso-8859-1\n\n5 \x80",
        "Subject: Grüße € 5 €",
    ),
    "bad address": ("To: bob@\n\nbody", "To: bob@ body"),
}


@pytest.mark.parametrize("case", MAILS)
def test_a_mail_keeps_all_its_text(owner, case):
    written, expected = MAILS[case]
    assert text_of(owner, "mail.eml", written.encode("latin-1")) == expected


@pytest.mark.skipif(not (DOCUMENTS.parent / "emails").exists(), reason="needs the sample mails")
def test_real_mails_yield_their_subjects_and_senders(owner):
    folder = DOCUMENTS.parent / "emails"
    for sample in map(json.loads, (folder / "expected.jsonl").read_text().splitlines()):
        text = text_of(owner, sample["file"], (folder / sample["file"]).read_bytes())
        for field in ("subject", "from_address", "from_name"):
            assert " ".join((sample[field] or "").split()) in text


def test_raised_text_and_merged_cells_keep_their_meaning(owner):
    html = (
        "<p>10<sup>3</sup> H<sub>2</sub>O</p><table><tr><td rowspan=2>m<sup>2</sup></td><td>a</td>"
        "<td rowspan=999999999999>Zü</td></tr><tr><td>b</td></tr><tr><td>c</td></tr></table>"
    )
    text = text_of(owner, "page.html", html.encode())
    assert text.startswith("10^3^ H~2~O")
    assert text.endswith("| m^2^ | a | Zü | | m^2^ | b | Zü | | c | | Zü |")

    document = docx.Document()
    document.add_paragraph("10").add_run("3").font.superscript = True
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(1, 0)).text = "North"
    table.cell(0, 1).text, table.cell(1, 1).text = "Nails", "Screws"
    text = text_of(owner, "stock.docx", saved(document))
    assert text.startswith("10^3^")
    assert text.endswith("| North | Nails | | North | Screws |")

    swelling = f"<table><tr><td rowspan=0>{'x' * 100_000}</td></tr>{'<tr></tr>' * 300}</table>"
    [failure] = owner.call("brain.feed", files=[upload("big.html", swelling.encode())])["failures"]
    assert "merged cells" in failure["reason"]
