"""Imports that a linter calls unused, and that the program still needs.

A linter reads one file, so its check turns green when such an import goes, and the program breaks later.
"""

import re
import sys
from collections.abc import Iterator
from posixpath import basename

from bot.kernel.change import Change, Tree
from bot.kernel.gate.refusal import Refusal
from bot.kernel.rewrite.places import Surveyed
from bot.kernel.syntax import Import, Module, Project, parse
from bot.kernel.syntax.lines import indent_of

_EFFECTS = "loading that module has effects"
_LOADED_FOR_EFFECT = {
    "python": re.compile(
        r"(?:readline|rlcompleter|pillow_avif|pillow_jxl|rioxarray|cf_xarray|pint_pandas|janitor|swifter"
        r"|scienceplots|tensorflow_text|hdf5plugin|pycuda\.autoinit|hvplot\.\w+|sklearn\.experimental\.\w+"
        r"|mpl_toolkits\.mplot3d(?:\.Axes3D)?)"
    ),
    "javascript": re.compile(
        r"should|colors|reflect-metadata|dotenv/config|.*(?:polyfill|/auto|/register)(?:\.js)?"
        r"|.*(?<!\.module)\.(?:css|s[ac]ss|less)"
    ),
    "go": re.compile(r"net/http/pprof|expvar|time/tzdata"),
}
_PYTHON_ACTS = re.compile(
    r"(?m)^(?:@(?P<decorator>\w+)(?P<dotted>\.)?|(?:[a-z_]|\w+\.)[\w.]*\("
    r"|\w+(?:\.\w+|\[[^\]\n]*\])+ *[+|]?=(?!=))"
)
_REGISTERING = re.compile(r"receiver|regist|subscribe|listen|hook|task|handler")
_SCRIPT_ACTS = re.compile(r"(?m)^(?:(?:window|global|globalThis|\w+\.prototype)\.\w+ *=|[\w$][\w$.]*\()")


def needed_imports(change: Change, tree: Tree) -> Iterator[Refusal]:
    """Each import that the change removes as unused, though it is needed. `tree` has the change applied."""
    tree = Surveyed(tree)
    for file in change:
        if not (file.before and file.after):
            continue
        before, after = parse(file.path, file.before), parse(file.path, file.after)
        for imported in before.imports:
            if _remains(imported, after) or before.uses(imported):
                continue
            if need := why_needed(file.path, before, imported, tree):
                reason = f"the import of {imported.local} in {file.path} looks unused, but {need}"
                yield Refusal("behaviour", reason, file.path)


def _remains(imported: Import, module: Module) -> bool:
    """Also under another name, or with none, as in `import "./polyfill"`."""
    is_bare = re.search(rf"""(?:import |require\()['"]{re.escape(imported.path[0])}['"]""", module.text)
    return any(imported.path == each.path or imported.local == each.local for each in module.imports) or (
        bool(is_bare) and imported.form != "member"
    )


def why_needed(path: str, module: Module, imported: Import, tree: Tree) -> str | None:
    """Why a file may need an import whose name it never uses."""
    language = module.language.name
    if path.endswith((".ts", ".tsx")):
        return None  # The compiler drops such an import itself.
    if (known := _LOADED_FOR_EFFECT.get(language)) and known.fullmatch(".".join(imported.path)):
        return _EFFECTS
    if language == "go":
        is_format = imported.path[0] in ("image/gif", "image/jpeg", "image/png")
        return _EFFECTS if is_format and "image.Decode" in module.text else None
    project = Project(tree)
    home = project.file_of(path, imported)
    source = (tree.read(home) or "") if home else ""
    if language == "javascript":
        if imported.local == "React" and re.search(r"</|/>", module.text):
            return "JSX may be compiled to calls of it"
        return _EFFECTS if imported.form != "member" and _SCRIPT_ACTS.search(source) else None
    if language != "python":
        return None
    if home and (need := _in_own_module(path, module, imported, home, source)):
        return need
    if _is_for_others(path, imported):
        return "such a file imports names for others"
    if _is_in_a_doctest(module, imported):
        return "a doctest uses it"
    if _is_tried(module, imported):
        return "it may test whether a package is installed"
    return "another file takes it from there" if project.is_imported(path, imported.head) else None


def _in_own_module(path: str, module: Module, imported: Import, home: str, source: str) -> str | None:
    name = imported.path[-1]
    if "model" in home and re.search(r"target_metadata|\.create_all\(", module.text):
        return "it adds tables to the database's metadata"
    if basename(home.removesuffix(".py").removesuffix("/__init__")) == name:
        return _EFFECTS if any(map(_is_effect, _PYTHON_ACTS.finditer(source))) else None
    if not re.fullmatch(r"tests?(?:_.*)?\.py|.*_test\.py", basename(path)):
        return None
    found = re.search(
        rf"(?m)^(?:@.*\n(?:[ )].*\n)*)*(?:async )?(?:def|class) {name}\b.*\n(?:[ \t)].*|\r?\n)*", source
    )
    is_collected = found and re.search(r"(?m)^@.*\bfixture\b|\bdef test", found[0])
    return "the test runner finds a fixture or tests through it" if is_collected else None


def _is_effect(statement: re.Match[str]) -> bool:
    """At the top of a module: a call, a write into an object, or a decorator that hands its function on."""
    if not (decorator := statement["decorator"]):
        return True
    if statement["dotted"]:
        return decorator not in sys.stdlib_module_names or decorator == "atexit"
    return bool(_REGISTERING.search(decorator))


def _is_for_others(path: str, imported: Import) -> bool:
    """A package's `__init__.py` offers names, and a `conftest.py` offers fixtures and hooks."""
    if imported.path[0] in sys.stdlib_module_names:
        return False
    is_function = imported.form == "member" and imported.local.islower()
    return basename(path) == "__init__.py" or (basename(path) == "conftest.py" and is_function)


def _is_in_a_doctest(module: Module, imported: Import) -> bool:
    """Examples see the module's names, so they need the import unless they make it themselves."""
    examples = re.findall(r"(?m)^[ \t]*(?:>>>|\.\.\.) (.*)", module.text)
    naming = [line for line in examples if re.search(rf"(?<![\w.]){re.escape(imported.head)}\b", line)]
    return bool(naming) and not any(re.search(r"\bimport ", line) for line in naming)


def _is_tried(module: Module, imported: Import) -> bool:
    start = next(s.start for s in module.statements for item in s.items if item.imported == imported)
    *earlier, line = module.text[:start].split("\n")
    outer = (each for each in reversed(earlier) if each.strip() and indent_of(each) < indent_of(f"{line}."))
    return next(outer, "").strip().startswith(("try:", "except", "with suppress", "with contextlib.suppress"))
