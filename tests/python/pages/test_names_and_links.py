"""The manual has every public name, and points only at what exists."""

import importlib
import inspect
import re
from pathlib import Path
from typing import Protocol

import pytest

from tilewright import _native
from tilewright.cli import main

ROOT = Path(__file__).resolve().parents[3]
PAGES = {path: path.read_text() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]}
PACKAGES = ["tilewright", "tilewright.ops", "tilewright.models"]
RESULT_MODULES = [f"tilewright.{name}" for name in ("inspection", "l1_map", "precision", "profile", "tuning")]
FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)


def code_spans(page):
    return re.findall(r"`([^`]+)`", FENCED.sub("", PAGES[page]))


def names_in(pages):
    return {name for page in pages for span in code_spans(page) for name in re.findall(r"[\w-]+", span)}


def test_the_c_page_has_every_function_and_no_other():
    declarations = (_native.library_path.parent / "declarations" / "all.h").read_text()
    shown = {name for name in names_in([ROOT / "docs" / "c-api.md"]) if name.startswith("tw_")}
    functions = set(re.findall(r"\b(tw_\w+)\(", declarations))
    assert "tw_device_open" in functions and not functions - shown
    assert not shown - set(re.findall(r"\w+", declarations))


@pytest.mark.parametrize("module", PACKAGES + RESULT_MODULES)
def test_every_python_name_is_documented(module):
    names = vars(importlib.import_module(module))
    own_classes = [name for name, value in names.items() if inspect.isclass(value) and value.__module__ == module]
    own_classes = [name for name in own_classes if Protocol not in names[name].__bases__]  # only for annotations
    offered = names.get("__all__", own_classes)
    members = [member for name in offered if inspect.isclass(names[name]) for member in vars(names[name])]
    public = {name for name in offered + members if not name.startswith("_")}
    assert public and not public - names_in(PAGES)


def help_of(capsys, *words):
    with pytest.raises(SystemExit, match="0"):
        main([*words, "--help"])
    return capsys.readouterr().out


def test_every_command_option_and_op_is_documented(capsys):
    listed, overview = re.compile(r"^ {4}(\w+)", re.MULTILINE), help_of(capsys)
    words = {*listed.findall(overview), *re.findall(r"^  (--[\w-]+)", overview, re.MULTILINE)} - {"--version"}
    assert "doctor" in words and not words - names_in([ROOT / "docs" / "command.md"])
    ops = set(listed.findall(help_of(capsys, "run")))
    assert "linear" in ops and not ops - names_in([ROOT / "docs" / "ops.md"])


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", FENCED.sub("", PAGES[page]))
    parts = (target.partition("#") for target in targets if "://" not in target)
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in parts]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", PAGES[page]), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_links_and_paths_resolve(page):
    for file, anchor in links(page):
        assert file.exists() and (not anchor or anchor in anchors(file)), f"{file}#{anchor}"
    for span in code_spans(page):
        if re.fullmatch(r"(src|tests|bench|examples|include|python|device|kernels|docs|\.ci)/[\w./*-]+", span):
            assert any(ROOT.glob(span.rstrip("/"))), span


def test_every_page_is_linked_from_another():
    linked = {file for page in PAGES for file, _ in links(page) if file != page}
    assert set(PAGES) - linked == {ROOT / "README.md"}
