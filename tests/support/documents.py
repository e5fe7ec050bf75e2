"""Real PDF and Word files, written by the libraries that people write them with."""

import base64
from io import BytesIO

import docx
from fpdf import FPDF


def pdf(*paragraphs):
    document = FPDF()
    document.set_font("Helvetica", size=12)
    for paragraph in paragraphs:
        document.add_page()
        document.multi_cell(0, 8, paragraph)
    return bytes(document.output())


def word(heading, *paragraphs):
    document, saved = docx.Document(), BytesIO()
    document.add_heading(heading, 1)
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(saved)
    return saved.getvalue()


def upload(name, data):
    """One entry of `brain.feed`'s `files`."""
    return {"name": name, "dataBase64": base64.b64encode(data).decode()}
