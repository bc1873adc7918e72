"""`lenses book --pdf`: print the whole book with Chromium."""

import io
from pathlib import Path
from urllib.parse import unquote

from playwright.sync_api import Error as BrowserError
from playwright.sync_api import Page, sync_playwright
from pypdf import PdfReader, PdfWriter
from pypdf.generic import IndirectObject

from ..course.writing import write_atomically
from ..model.errors import LensesError
from .local_server import serving
from .printable import Book, read_book
from .tools import find_chromium

NO_TIME_LIMIT = 0


def write_pdf(site: Path, target: Path) -> None:
    book = read_book(site)
    try:
        with serving(site) as address, sync_playwright() as playwright:
            # Given no path, Playwright looks for the browser that it installs itself.
            browser = playwright.chromium.launch(executable_path=find_chromium())
            printed = _print(book, browser.new_page(), address)
    except BrowserError as error:
        advice = "If Chromium is missing, install it, or run: playwright install chromium"
        raise LensesError(f"The PDF was not made. {advice}\n\n{error.message}") from error
    write_atomically(target, _with_bookmarks(printed, book))


def _print(book: Book, page: Page, address: str) -> PdfReader:
    """Print twice. The first copy shows on which page each link lands, and the second has those numbers in it."""
    page.set_default_timeout(NO_TIME_LIMIT)
    page.emulate_media(media="print")
    page.route(f"{address}printable.html", lambda route: route.fulfill(body=book.html(), content_type="text/html"))
    page.goto(f"{address}printable.html")
    page.evaluate("prepareForPaper()")

    numbers = _page_numbers(_print_once(page))
    page.evaluate("numbers => writePageNumbers(numbers)", numbers)
    printed = _print_once(page)
    if _page_numbers(printed) != numbers:
        raise LensesError("The PDF was not made, since writing in its page numbers moved the text to other pages.")
    return printed


def _print_once(page: Page) -> PdfReader:
    return PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True, print_background=True)))


def _page_numbers(printed: PdfReader) -> dict[str, int]:
    """For each id that a link leads to, the number of its page, counting from 1."""
    return {
        unquote(name.removeprefix("/")): (printed.get_destination_page_number(destination) or 0) + 1
        for name, destination in printed.named_destinations.items()
    }


def _with_bookmarks(printed: PdfReader, book: Book) -> bytes:
    numbers = _page_numbers(printed)
    writer = PdfWriter(clone_from=printed)

    def bookmark(title: str, anchor: str, parent: IndirectObject | None = None) -> IndirectObject:
        return writer.add_outline_item(title=title, page_number=numbers[anchor] - 1, parent=parent, is_open=False)

    for chapter in book.chapters:
        parent = bookmark(chapter.title.text, chapter.title.anchor)
        for section in chapter.sections:
            bookmark(section.text, section.anchor, parent)
    for title in ("Hints", "Solutions"):
        if title in numbers:
            bookmark(title, anchor=title)
    content = io.BytesIO()
    writer.write(content)
    return content.getvalue()
