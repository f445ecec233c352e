"""Turns Doxygen's XML into a page of Markdown for each public header."""

import html
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

INTERNAL = re.compile(r"\b(detail|graph|rewriter|runtime|skeletons)\b(?!::(ValueOf|ContainerOf))")
WIDTH = 80


def text(node: Element, path: str = ".") -> str:
    """Code, without the spaces that Doxygen puts into it."""
    found = node.find(path)
    code = "" if found is None else " ".join("".join(found.itertext()).split())
    code = re.sub(r"(?<=\w)< ", "<", code)
    return re.sub(r" (>|[&*]+(?:\.\.\.)?) ?(?=(\w?))", lambda m: m[1] + (m[2] and " "), code)


def name_of(node: Element) -> str:
    name = text(node, "name") or text(node, "compoundname")
    return name.removeprefix("ossicle::").replace("detail::", "")


def place_of(node: Element) -> tuple[str, int]:
    location = node.findall("location")[0].attrib
    return Path(location["file"]).name, int(location["line"])


def prose(node: Element) -> str:
    if node.tag == "computeroutput":
        return f"`{''.join(node.itertext())}`"
    if node.tag == "verbatim":
        return f"\n\n```cpp\n{textwrap.dedent(node.text or '').strip()}\n```\n\n"
    inner = html.escape(node.text or "", quote=False)
    inner += "".join(prose(child) + html.escape(child.tail or "", quote=False) for child in node)
    return f"{inner.strip()}\n\n" if node.tag == "para" else inner


def comment(node: Element) -> str:
    paragraphs = node.findall("briefdescription/para") + node.findall("detaileddescription/para")
    return "".join(map(prose, paragraphs))


def parameter(node: Element) -> str:
    code = f"{text(node, 'type')} {text(node, 'declname')}".strip()
    return f"{code} = {default}" if (default := text(node, "defval")) else code


def function(node: Element, start: str) -> str:
    parameters = [parameter(p) for p in node.findall("param")]
    end = ")" + text(node, "argsstring").rpartition(")")[2] + ";"
    end = re.sub(" ?= ?", " = ", end)
    line = f"{start}({', '.join(parameters)}{end}"
    return line if len(line) <= WIDTH else f"{start}(\n    " + ",\n    ".join(parameters) + end


def declaration(node: Element) -> str:
    kind, name, type_ = node.get("kind"), name_of(node), text(node, "type")
    marks = "".join(f"{mark} " for mark in ("static", "explicit") if node.get(mark) == "yes")
    if kind in ("class", "struct"):
        code = f"{kind} {name};"
    elif kind == "enum":
        values = ", ".join(map(name_of, node.findall("enumvalue")))
        code = f"enum {'class ' * (node.get('strong') == 'yes')}{name} {{ {values} }};"
    elif kind == "typedef":
        code = f"using {name} = {type_};"
    elif kind == "define":
        names = ", ".join(text(p, "defname") for p in node.findall("param"))
        code = f"#define {name}({names})"
    elif kind == "variable":
        type_ = re.sub(r"^constexpr detail::.*", "constexpr auto", type_)
        value = text(node, "initializer").replace("=", " =", 1)
        code = f"{marks}{type_} {name}{text(node, 'argsstring')}{value};"
    else:
        code = function(node, "friend " * (kind == "friend") + marks + f"{type_} {name}".strip())
    if parameters := node.findall("templateparamlist/param"):
        code = f"template <{', '.join(map(parameter, parameters))}>\n{code}"
    return re.sub(r"detail::(ready::)?", "", code)


def is_public(member: Element) -> bool:
    """Leaves out what the library's own layers call, and the macros that a header undefines."""
    kind = member.get("kind")
    if kind == "define":
        return bool(comment(member))
    types = text(member, "type") + " " + text(member, "argsstring")
    is_hook = kind in ("function", "friend") and INTERNAL.search(types)
    is_noise = text(member, "type") == "class" or name_of(member).startswith("~")
    return member.get("prot") == "public" and not is_hook and not is_noise


def sections(level: int, scope: str, members: list[Element]) -> Iterator[str]:
    """A heading for each name, with all its overloads."""
    overloads = defaultdict(list)
    for member in members:
        overloads[name_of(member)].append(member)
    for name, group in overloads.items():
        yield f"{'#' * level} `{scope}{name}`\n\n"
        # Those without a comment of their own go with the one before.
        starts = [k for k, member in enumerate(group) if k == 0 or comment(member)]
        for first, end in zip(starts, [*starts[1:], len(group)], strict=True):
            code = "\n".join(map(declaration, group[first:end]))
            yield f"```cpp\n{code}\n```\n\n{comment(group[first])}"
        for value in group[0].findall("enumvalue"):
            if comment(value):
                yield f"`{name_of(value)}`: {comment(value)}"


class Reference:
    def __init__(self, xml: Path) -> None:
        found = (parse(path).find("compounddef") for path in sorted(xml.glob("*.xml")))
        self.compounds = {node.attrib["id"]: node for node in found if node is not None}
        # For each header, its classes, and its other declarations with their namespaces.
        self.headers: dict[str, list[tuple[str, Element]]] = defaultdict(list)
        self.introductions = {}
        for node in self.compounds.values():
            kind, name = node.get("kind"), text(node, "compoundname")
            if kind == "file":
                self.introductions[name] = comment(node)
                self.add("", node.findall("sectiondef[@kind='define']/memberdef"))
            elif INTERNAL.search(name) or node.get("inline") == "yes":
                continue  # the enclosing namespace lists the names of an inline one
            elif kind == "namespace":
                self.add(f"{name}::".removeprefix("ossicle::"), node.findall("*/memberdef"))
            elif kind in ("class", "struct") and node.get("prot") == "public":
                self.add("", [] if self.is_placeholder(node) else [node])

    def add(self, scope: str, nodes: list[Element]) -> None:
        for node in filter(is_public, nodes):
            self.headers[place_of(node)[0]].append((scope, node))

    def is_placeholder(self, node: Element) -> bool:
        """As `Map`, which only tells a program to write `Map<R(T)>`."""
        names = map(name_of, self.compounds.values())
        is_specialised = any(name.startswith(f"{name_of(node)}<") for name in names)
        return is_specialised and not comment(node) and not self.members(node)

    def members(self, node: Element) -> list[Element]:
        """Its own, and the functions that it has from internal bases."""
        found = sorted(filter(is_public, node.findall("*/memberdef")), key=place_of)
        for base in node.findall("basecompoundref[@refid]"):
            if INTERNAL.search(text(base)):
                inherited = self.members(self.compounds[base.attrib["refid"]])
                found += [member for member in inherited if member.get("const") == "yes"]
        return found

    def bases(self, node: Element) -> Iterator[str]:
        """Links to the nearest public ones."""
        for base in node.findall("basecompoundref[@prot='public']"):
            known = self.compounds.get(base.get("refid", ""))
            name = f"`{text(base).removeprefix('ossicle::')}`"
            if known is None:
                yield name
            elif INTERNAL.search(name):
                yield from self.bases(known)
            else:
                yield f"[{name}]({place_of(known)[0]}.md)"

    def entries(self, header: str) -> dict[str, list[tuple[str, Element]]]:
        named = defaultdict(list)
        for scope, node in sorted(self.headers[header], key=lambda entry: place_of(entry[1])):
            named[scope + name_of(node)].append((scope, node))
        return named

    def page(self, header: str) -> Iterator[str]:
        yield f"# {header}\n\n```cpp\n#include <ossicle/{header}>\n```\n\n"
        yield self.introductions[header]
        for name, group in self.entries(header).items():
            scope, first = group[0]
            yield from sections(2, scope, [node for _, node in group])
            if first.tag == "compounddef":
                yield from (f"It derives from {base}.\n\n" for base in self.bases(first))
                yield from sections(3, f"{name.partition('<')[0]}::", self.members(first))


def write(xml: Path, folder: Path) -> list[Path]:
    """Writes the pages, and returns them with their overview first."""
    reference = Reference(xml)
    overview = (Path(__file__).parent / "cpp.md").read_text()
    pages = [folder / "index.md"]
    folder.mkdir(parents=True)
    for header in sorted(reference.headers):
        pages.append(folder / f"{header}.md")
        pages[-1].write_text("".join(reference.page(header)))
        names = [f"`{name}`" for name in reference.entries(header) if "operator" not in name]
        shown = ", ".join(names[:8]) + " and more" * (len(names) > 8)
        overview += f"| [{header}]({pages[-1].name}) | {shown} |\n"
    pages[0].write_text(overview)
    return pages
