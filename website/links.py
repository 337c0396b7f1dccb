"""A Sphinx extension: links and pictures, written for the repository, work on the site too."""

import posixpath
from pathlib import Path
from urllib.parse import unquote, urlsplit

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from evalkit.course import files
from website.contents import origin

_PICTURES = (".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp")
_DOWNLOADS = "docs/examples/"
#: Before Sphinx collects the sections' ids and the pictures.
_EARLY = 100


def setup(app: Sphinx) -> None:
    app.add_config_value("checkout", "", "env")
    for step in (_use_github_anchors, _resolve_links, _copy_pictures):
        app.connect("doctree-read", step, priority=_EARLY)
    app.connect("doctree-resolved", _add_anchors)


def _use_github_anchors(app: Sphinx, page: nodes.document) -> None:
    for section in page.findall(nodes.section):
        if section.get("slug"):
            section["ids"] = [section["slug"]]


def _target(app: Sphinx, address: str) -> str | None:
    """The path in the repository that an address on this page means. None for another site's."""
    url, here = urlsplit(address), origin(app.env.docname)
    if url.scheme or url.netloc:
        return None
    path = posixpath.join(posixpath.dirname(here), unquote(url.path)) if url.path else here
    return posixpath.normpath(path).lstrip("/")


def _resolve_links(app: Sphinx, page: nodes.document) -> None:
    """A link to a file that is no page of the site becomes plain text, except to an example."""
    pages = {origin(name): name for name in app.env.found_docs}
    for link in list(page.findall(nodes.reference)):
        target = _target(app, link["refuri"]) if "refuri" in link else None
        if target in pages:
            link["site_anchor"] = pages[target], unquote(urlsplit(link["refuri"]).fragment)
            link["refuri"] = app.builder.get_relative_uri(app.env.docname, pages[target])
            link["internal"] = True
        elif target and target.startswith(_DOWNLOADS) and _copy(app, target):
            link.replace_self(addnodes.download_reference("", "", *link, reftarget=f"/{target}"))
        elif target is not None:
            link.replace_self(link.children)


def _add_anchors(app: Sphinx, page: nodes.document, name: str) -> None:
    """Once all pages are read. A link to a heading that does not exist leads to its page's top."""
    for link in page.findall(nodes.reference):
        target, anchor = link.get("site_anchor", ("", ""))
        sections = app.env.get_doctree(target).findall(nodes.section) if anchor else []
        if any(anchor in section["ids"] for section in sections):
            link["refuri"] += f"#{anchor}"


def _copy_pictures(app: Sphinx, page: nodes.document) -> None:
    """A picture that is not in the repository, such as a badge, becomes its alt text."""
    for picture in list(page.findall(nodes.image)):
        if _is_output(picture):
            picture.setdefault("alt", "The plot that the code above draws")
            continue
        target = _target(app, picture["uri"]) or ""
        if target.lower().endswith(_PICTURES) and _copy(app, target):
            picture["uri"] = f"/{target}"
        else:
            picture.parent.replace(picture, nodes.Text(picture.get("alt", "")))


def _copy(app: Sphinx, target: str) -> bool:
    """Copy a file of the repository to where Sphinx reads. Returns whether there is such a file."""
    original = Path(app.config.checkout, target)
    if target.startswith("../") or not original.is_file():
        return False
    files.write(app.srcdir / target, original.read_bytes())
    return True


def _is_output(picture: nodes.image) -> bool:
    """MyST-NB puts each form of a cell's output in a container that names its type."""
    return "mime_type" in picture.parent
