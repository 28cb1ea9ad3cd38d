"""Writes the files that follow from the stages' declarations. A test checks them for drift."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

from nearfar import _core

ROOT = Path(__file__).parent.parent

HEADER = '''"""A class for each stage. scripts/generate.py writes this file."""

from collections.abc import Hashable
from typing import Any, ClassVar, Literal

from nearfar._jobs import RandomState
from nearfar._transformers import Stage
'''

# These stages take more than labels, which only Recipe.fit does.
RECIPE_ONLY = {"graphs", "pairs", "triplets"}

# Name, type, default and help.
Argument = tuple[str, str, Any, str]

UNLABELLED: Argument = (
    "unlabelled",
    "Hashable",
    None,
    "The label, such as -1, that marks a row as having none.",
)
COMMON: list[Argument] = [
    ("random_state", "RandomState", None, "The seed of every random choice. None is 0."),
    (
        "n_jobs",
        "int | None",
        None,
        "Threads. None takes all cores, or as many as OMP_NUM_THREADS allows.",
    ),
    ("verbose", "bool", False, "Print progress to standard error."),
]


def argument(parameter: dict[str, Any]) -> Argument:
    name, kind, default, help = (parameter[key] for key in ("name", "kind", "default", "help"))
    if kind == "count" and default is None:
        return name, "int | None", None, help.replace("auto ", "None ")
    if kind == "flag" and default is None:
        return name, 'bool | Literal["auto"]', "auto", help
    if kind == "count":
        return name, "int", int(default), help
    if kind == "number" and default is None:
        return name, 'float | Literal["auto"]', "auto", help
    if kind in ("number", "flag"):
        return name, "float" if kind == "number" else "bool", default, help
    return name, f"Literal{json.dumps(kind['choice'])}", default, help


def literal(value: Any) -> str:
    return repr(value).replace("'", '"')


def wrapped(text: str, indent: int) -> str:
    return textwrap.fill(text, 96, initial_indent=" " * indent, subsequent_indent=" " * indent)


def class_name(stage: dict[str, Any]) -> str:
    return str(stage["name"].upper().replace("_", ""))


def stage_class(stage: dict[str, Any]) -> str:
    own = sorted(map(argument, stage["parameters"]), key=lambda found: found[0] != "n_components")
    arguments = [*own, *([UNLABELLED] if stage["supervised"] else []), *COMMON]
    declared = [
        f"        {name}: {kind} = {literal(default)}," for name, kind, default, _ in arguments
    ]
    lines = [
        f"class {class_name(stage)}(Stage):",
        '    """' + "\n\n".join(wrapped(paragraph, 4) for paragraph in stage["help"]).lstrip(),
        "\n    Parameters\n    ----------",
        *(f"    {name} : {kind}\n{wrapped(help, 8)}" for name, kind, _, help in arguments),
        '    """\n',
        f'    _stage = "{stage["name"]}"',
        f"    _supervised = {stage['supervised']}",
        "    _defaults: ClassVar[dict[str, Any]] = {",
        *(f'        "{name}": {literal(default)},' for name, _, default, _ in own),
        "    }\n",
        "    def __init__(\n        self,",
        *[declared[0], "        *,", *declared[1:]],
        "    ) -> None:",
        *(f"        self.{name} = {name}" for name, *_ in arguments),
    ]
    return "\n".join(lines) + "\n"


def python_classes() -> str:
    stages = [
        stage
        for stage in json.loads(_core.stages())
        if stage["name"] not in RECIPE_ONLY
        and any(parameter["name"] == "n_components" for parameter in stage["parameters"])
    ]
    names = "".join(f'    "{name}",\n' for name in sorted(map(class_name, stages)))
    return "\n\n".join([f"{HEADER}\n__all__ = [\n{names}]\n", *map(stage_class, stages)])


def stage_reference() -> str:
    command = [sys.executable, "-m", "nearfar", "stages", "--markdown"]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


FILES = {"python/nearfar/_stages.py": python_classes, "docs/stages.md": stage_reference}

if __name__ == "__main__":
    for path, make in FILES.items():
        (ROOT / path).write_text(make(), encoding="utf-8")
