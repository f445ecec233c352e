"""Lays out what MkDocs reads, in the folder that has Doxygen's XML. tools/site.sh runs it."""

import ast
import copy
import json
import os
import re
import shutil
import sys
from pathlib import Path

import cpp_reference

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
MANUAL = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
PICTURES = ROOT / "docs/pictures"
LINK = re.compile(r"(?<=\]\()[^)#\s]+(?=[)#])")
LANGUAGES = {".cl": "c", ".hpp": "cpp", ".txt": "cmake", ".yml": "yaml"}


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def source_page(source: Path, pages: Path) -> Path:
    """A page that shows a file of the repository, or lists a folder without its tests."""
    name = source.relative_to(ROOT)
    page = pages / f"source/{name}.source.md"
    if page.exists():
        return page
    if source.is_dir():
        entries = [path for path in sorted(source.iterdir()) if path.name != "tests"]
        body = "".join(
            f"- [`{path.name}`]({os.path.relpath(source_page(path, pages), page.parent)})\n"
            for path in entries
        )
    else:
        language = LANGUAGES.get(source.suffix, source.suffix[1:])
        body = f"````{language}\n{source.read_text(errors='replace').rstrip()}\n````\n"
    write(page, f"---\nsearch: {{exclude: true}}\n---\n# `{name}`\n\n{body}")
    return page


def stage_page(original: Path, pages: Path) -> None:
    page = pages / original.relative_to(ROOT)

    def relink(link: re.Match[str]) -> str:
        target = (original.parent / link[0]).resolve()
        if not target.exists() or target in MANUAL or PICTURES in target.parents:
            return link[0]
        return os.path.relpath(source_page(target, pages), page.parent)

    def unescape(row: re.Match[str]) -> str:
        """MkDocs would show the backslash that a `|` needs in a table's code."""
        return re.sub("`[^`]*`", lambda code: code[0].replace(r"\|", "|"), row[0])

    text = LINK.sub(relink, original.read_text())
    write(page, re.sub(r"(?m)^\|.*", unescape, text))


def navigation() -> list[object]:
    """A section for each table under the README's "Documentation", named by its first cell."""
    tables = (ROOT / "README.md").read_text().partition("\n## Documentation\n")[2]
    sections: list[object] = [{"Home": "README.md"}]
    for table in re.findall(r"(?m)(?:^\|.*\n)+", tables):
        links = [link for link in dict.fromkeys(LINK.findall(table)) if ROOT / link in MANUAL]
        sections.append({table.split("|")[1].strip(): links})
    return sections


def spell_out_methods(module: Path) -> None:
    """Gives the methods that a function makes their signatures, for a reader that runs nothing.

        sum = _adding("add", "The sum.")
    becomes the function that `_adding` defines, with the name `sum` and that docstring.
    """
    tree = ast.parse(module.read_text())
    makers = {node.name: node.body[0] for node in tree.body if isinstance(node, ast.FunctionDef)}
    for body in (node.body for node in tree.body if isinstance(node, ast.ClassDef)):
        for k, statement in enumerate(body):
            match statement:
                case ast.Assign([ast.Name(name)], ast.Call(ast.Name(maker), [_, doc])):
                    if isinstance(method := copy.copy(makers.get(maker)), ast.FunctionDef):
                        method.name, method.body = name, [ast.Expr(doc)]
                        body[k] = method
    module.write_text(ast.unparse(tree))


def fence_doctests(module: Path) -> None:
    """Markdown would take `>>>` for a quotation."""
    module.write_text(re.sub(r'(?ms)^>>> .*?(?=^""")', r"```pycon\n\g<0>```\n", module.read_text()))


def main(work: Path) -> None:
    pages = work / "pages"
    for original in MANUAL:
        stage_page(original, pages)
    shutil.copytree(PICTURES, pages / "docs/pictures")
    shutil.copy(HERE / "iframe-worker.js", pages)
    shutil.copy(HERE / "wide.css", pages)

    headers = cpp_reference.write(work / "xml", pages / "api/cpp")
    shutil.copy(HERE / "python.md", pages / "api")
    shutil.copytree(ROOT / "python/ossicle", work / "python/ossicle")
    spell_out_methods(work / "python/ossicle/_array.py")
    fence_doctests(work / "python/ossicle/__init__.py")

    cpp = [str(page.relative_to(pages)) for page in headers]
    nav = [*navigation(), {"C++ API": cpp}, "api/python.md"]
    write(work / "mkdocs.yml", f"{(HERE / 'mkdocs.yml').read_text()}\nnav: {json.dumps(nav)}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
