"""Join the pages of a built site into one HTML document for paper, with hints and solutions at the back."""

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import jinja2
from bs4 import BeautifulSoup, Tag

from .handouts import PAGES

TEMPLATES = Path(__file__).with_name("templates")
FRONT_PAGE = "book/index.html"
SCREEN_ONLY = ".headerlink, .download, .toctree-wrapper, details.hide, .sd-summary-state-marker"
# The frames that sliders step through are half of the book's bytes, and the opening frame is in the page without them.
FRAMES = ".controls:has(.slider) ~ script"


@dataclass(frozen=True)
class Heading:
    anchor: str
    text: str
    html: str


@dataclass(frozen=True)
class BackMatter:
    """A hint or a solution, on its way to the back of the book."""

    anchor: str
    problem: Heading
    html: str


@dataclass
class Chapter:
    part: str
    title: Heading
    sections: list[Heading]
    html: str = ""
    hints: list[BackMatter] = field(default_factory=list)
    solutions: list[BackMatter] = field(default_factory=list)


@dataclass(frozen=True)
class Book:
    title: str
    chapters: list[Chapter]

    def html(self) -> str:
        templates = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True)
        templates.filters["css_string"] = _css_string
        return templates.get_template("printable.html").render(book=self)


def _css_string(text: str) -> str:
    """Every character as its code, so that none can end the string that it stands in."""
    return "".join(f"\\{ord(character):06x}" for character in text)


def read_book(site: Path) -> Book:
    """The pages in the order of the site's menu. Assignments are left out, since they are notebooks to work in."""
    front = _parse((site / FRONT_PAGE).read_text("utf-8"))
    parts = {FRONT_PAGE: ""}
    for link in front.select(".bd-docs-nav a.internal"):
        url = urldefrag(urljoin(FRONT_PAGE, str(link["href"]))).url
        caption = link.find_previous(class_="caption-text")
        if not url.startswith(PAGES):
            parts.setdefault(url, caption.get_text() if caption else "")
    chapters = [_chapter(site, url, parts) for url in parts]
    return Book(_one(front, ".logo__title, h1").get_text(), chapters)


def _parse(html: str) -> BeautifulSoup:
    return BeautifulSoup(html, "html.parser")


def _one(within: Tag, selector: str) -> Tag:
    return within.select(selector, limit=1)[0]


def _anchor(url: str, fragment: str = "") -> str:
    """The id of a place in the joined document. Pages may share an id, such as "summary", so each leads its own."""
    return f"{unquote(url).removesuffix('.html')}:{fragment}".replace("/", ".").replace(" ", "-")


def _chapter(site: Path, url: str, parts: dict[str, str]) -> Chapter:
    article = _one(_parse((site / unquote(url)).read_text("utf-8")), "article")
    for element in article.select(f"{SCREEN_ONLY}, {FRAMES}"):
        element.decompose()
    for element in article.select("[id]"):
        if not element.find_parent("svg"):  # A drawing refers to its own ids.
            element["id"] = _anchor(url, str(element["id"]))
    for picture in article.select("img[src]"):
        picture["src"] = urljoin(url, str(picture["src"]))
    for link in article.select("a[href]"):
        _relink(link, url, parts)

    sections = [_heading(str(section["id"]), _one(section, "h2")) for section in article.select("section:has(> h2)")]
    chapter = Chapter(parts[url], _heading(_anchor(url), _one(article, "h1")), sections)
    for problem in article.select(".problem"):
        _send_to_back(problem, chapter)
    for folded in article.select("details"):
        folded["open"] = ""
    chapter.html = article.decode_contents()
    return chapter


def _heading(anchor: str, element: Tag) -> Heading:
    plain = element.get_text().replace(r"\(", "").replace(r"\)", "")
    return Heading(anchor, plain, element.decode_contents())


def _relink(link: Tag, url: str, printed: dict[str, str]) -> None:
    """Point a link into the joined document. One that leads to another chapter also says to which page."""
    target, fragment = urldefrag(urljoin(url, str(link["href"])))
    if urlsplit(target).scheme:
        return
    if target not in printed:
        link.unwrap()
        return
    link["href"] = "#" + _anchor(target, unquote(fragment))
    if target != url:
        link["class"] = "paged"


def _send_to_back(problem: Tag, chapter: Chapter) -> None:
    """Move a problem's hint and solution into the chapter's lists, and leave links to them."""
    heading = _heading(str(problem["id"]), _one(problem, ".problem-title strong"))
    answers = "".join(_take_answer(question) for question in problem.select(".question"))
    links = []
    for kind, notes, lead in [("hint", chapter.hints, ""), ("solution", chapter.solutions, answers)]:
        if html := lead + "".join(map(_take_folded, problem.select(f".problem-{kind}"))):
            anchor = f"{heading.anchor}-{kind}"
            notes.append(BackMatter(anchor, heading, html))
            links.append(f'<a class="paged" href="#{anchor}">{kind.capitalize()}</a>')
    problem.append(_parse(f'<p class="to-back">{" ".join(links)}</p>'))


def _take_folded(details: Tag) -> str:
    _one(details, "summary").decompose()
    return details.extract().decode_contents()


def _take_answer(question: Tag) -> str:
    """Turn a form into something to answer with a pen, and return a paragraph with its right answer."""
    if number := question.select_one("input[data-written]"):
        answer = f"<p><em>{_one(question, 'label').decode_contents().strip()}:</em> {number['data-written']}</p>"
        number.replace_with("__________")
        return answer
    right = _one(question, ".choice:has(input[value=right])")
    choice = _one(right, "label > span").decode_contents()
    return f"<p><em>Answer:</em> {choice}</p><p>{_one(right, '.reply').decode_contents()}</p>"
