"""Show what changed between two saved summaries."""

from __future__ import annotations

import argparse

from tilewright.summary import Summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="old.json")
    parser.add_argument("new", metavar="new.json")


def run(args: argparse.Namespace) -> int:
    print(Summary.load(args.old).diff(Summary.load(args.new)))
    return 0
