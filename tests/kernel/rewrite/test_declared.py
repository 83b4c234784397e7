import pytest

from bot.kernel.change import Files
from bot.kernel.errors import EvoError
from bot.kernel.rewrite.declared import Keyword, Move, Replace, Unsure, apply
from tests.kernel.rewrite.support import sides

MAPPING = Move("python", "collections.Mapping", "collections.abc.Mapping")
FORCE = Move("python", "django.utils.encoding.force_text", "django.utils.encoding.force_str")
FLOAT = Move("python", "numpy.float", "float")
HAS_KEY = Replace("python", "$d.has_key($k)", "$k in $d")
LOADER = Replace("python", "yaml.load($s)", "yaml.load($s, Loader=yaml.SafeLoader)", ("import yaml",))
IS_NULL = Replace("javascript", "util.isNull($x)", "$x === null", ("import util from 'util'",))
UTC = Move("python", "django.utils.timezone.utc", "datetime.timezone.utc")
LOOP = Replace("python", "a.f($$$x, loop=$l, $$$y)", "a.f($$$x, $$$y)", ("import a",))
CONCAT = Replace("python", "$d.append($o)", "pd.concat([$d, $o])", ("import pandas as pd",))
HISTORY = Move("javascript", "router.useHistory", "router.useNavigate")

CASES = {
    "one member leaves a list, with its comment": (MAPPING, """
        from collections import (
        -|    # Read only.
        -|    Mapping,  # proxies too
            OrderedDict,
        )
        +|# Read only.
        +|from collections.abc import Mapping  # proxies too
        KINDS = Mapping, OrderedDict
    """),
    "through an alias of the module": (MAPPING, """
        -|import collections as c
        -|c.Mapping
        +|import collections.abc
        +|collections.abc.Mapping
    """),
    "a fallback for old versions stays": (MAPPING, """
        import sys
        try:
            from collections.abc import Mapping
        except ImportError:
            from collections import Mapping
        if sys.version_info < (3,):
            import collections
            Base = collections.Mapping
        Mapping
    """),
    "in each function that imports it": (MAPPING, """
        def one():
        -|    from collections import Mapping
        +|    from collections.abc import Mapping
            return Mapping
        def two():
        -|    from collections import Mapping, deque
        +|    from collections import deque
        +|    from collections.abc import Mapping
            return Mapping, deque
    """),
    "locals, keywords and attributes of the same spelling stay": (FORCE, """
        -|from django.utils.encoding import force_text
        +|from django.utils.encoding import force_str
        -|def show(a, force_text=force_text):
        +|def show(a, force_text=force_str):
            return force_text(a.force_text, force_text=1)
        -|[force_text for force_text in force_text(1)]
        -|label = f"{force_text(2)} force_text"
        +|[force_text for force_text in force_str(1)]
        +|label = f"{force_str(2)} force_text"
    """),
    "a use under a guard follows its import": (FORCE, """
        -|from django.utils.encoding import force_text
        +|from django.utils.encoding import force_str
        try:
        -|    force_text(a.b)
        +|    force_str(a.b)
        except AttributeError:
            pass
    """),
    "a name in __all__ is kept": (FORCE, """
        -|from django.utils.encoding import force_text
        +|from django.utils.encoding import force_str as force_text
        __all__ = ["force_text"]
        force_text(1)
    """),
    "a name that a string may mean is kept": (Move("python", "a.Old", "a.New"), """
        -|from a import Old
        +|from a import New as Old
        cast("Old[int]", Old())
    """),
    "a class that comes by a wildcard": (Move("java", "a.Old.make", "a.Old.of"), """
        import a.*;
        -|class A { int i = Old.make(); }
        +|class A { int i = Old.of(); }
    """),
    "the old name is kept where the new one is taken": (FORCE, """
        -|from django.utils.encoding import force_text
        +|from django.utils.encoding import force_str as force_text
        def show(force_str):
            return force_text(force_str)
    """),
    "to a builtin": (FLOAT, """
        -|import numpy as np
        -|def half(x: "np.float"): return np.float(x)
        +|def half(x: "float"): return float(x)
    """),
    "an imported name that becomes the builtin": (FLOAT, """
        -|from numpy import array, float
        +|from numpy import array
        array(1, float)
    """),
    "to an attribute of a class": (UTC, """
        -|from django.utils.timezone import utc
        -|now(utc)
        +|import datetime
        +|now(datetime.timezone.utc)
    """),
    "to a module whose name is taken": (UTC, """
        -|from datetime import datetime
        -|from django.utils.timezone import utc
        -|datetime.now(utc)
        +|from datetime import datetime, timezone
        +|datetime.now(timezone.utc)
    """),
    "a whole module": (Move("python", "django.utils.six", "six"), """
        -|from django.utils import six
        -|from django.utils.six.moves import range
        +|import six
        +|from six.moves import range
        six.PY2, range
    """),
    "to a module whose name is taken twice": (UTC, """
        -|from datetime import datetime
        +|from datetime import datetime, timezone as datetime_timezone
        from django.utils import timezone
        -|timezone.is_aware(datetime.now(timezone.utc))
        +|timezone.is_aware(datetime.now(datetime_timezone.utc))
    """),
    "a dot that an import implies": (Replace("python", "a.b.c($t)", "$t.d()", ("import a.b",)), """
        -|from a import b
        -|x = b.c("text")
        +|x = "text".d()
    """),
    "to a helper of the file's own": (Move("python", "cgi.parse_header", "_parse_header"), """
        -|from cgi import parse_header
        -|parse_header(1)
        +|_parse_header(1)
    """),
    "brackets where precedence needs them, and only there": (HAS_KEY, """
        -|n = 1 + d.has_key(a or b), not d.has_key(a + b), d.has_key(a) is True, d.has_key(a).real
        +|n = 1 + ((a or b) in d), not a + b in d, (a in d) is True, (a in d).real
    """),
    "another language's keyword is a name": (HAS_KEY, """
        -|found = range(3).has_key(1), match.of.has_key(new)
        +|found = 1 in range(3), new in match.of
    """),
    "a sign is an operator too": (Replace("python", "np.NINF", "-np.inf", ("import numpy as np",)), """
        import numpy
        -|numpy.NINF ** 2, 1 * numpy.NINF
        +|(-numpy.inf) ** 2, 1 * -numpy.inf
    """),
    "a new argument leaves the comment with the old one": (LOADER, """
        import yaml
        yaml.load(
            text,  # small
        +|    Loader=yaml.SafeLoader,
        )
        yaml.load(text, Loader=yaml.FullLoader)
    """),
    "arguments around a keyword": (LOOP, """
        import a
        -|a.f(loop=l), a.f(1, 2, loop=l), a.f(loop=l, b=1), a.f(1, loop=l, b=1), a.f(1)
        +|a.f(), a.f(1, 2), a.f(b=1), a.f(1, b=1), a.f(1)
    """),
    "a receiver becomes an argument": (CONCAT, """
        -|t = self.rows.append(more)
        +|import pandas as pd
        +|
        +|t = pd.concat([self.rows, more])
    """),
    "the keyword of one function": (Keyword("python", "json.loads", "encoding"), """
        from json import loads
        -|loads(open(p, encoding="a").read(), encoding="b")
        +|loads(open(p, encoding="a").read())
    """),
    "the keyword of a method": (Keyword("python", "$x.to_csv", "line_terminator", "lineterminator"), """
        -|t.to_csv(f(line_terminator=1), line_terminator=2)
        +|t.to_csv(f(line_terminator=1), lineterminator=2)
    """),
    "under a negation": (IS_NULL, """
        -|const util = require('util');
        -|if (!util.isNull(a ?? b) && util.isNull(c)) go();
        +|if (!((a ?? b) === null) && c === null) go();
    """),
    "a shorthand keeps its key": (HISTORY, """
        -|import { useHistory } from 'router';
        -|const hooks = { useHistory }, own = (useHistory) => useHistory();
        +|import { useNavigate } from 'router';
        +|const hooks = { useHistory: useNavigate }, own = (useHistory) => useHistory();
    """),
    "a re-export keeps its name": (HISTORY, """
        -|export { Link, useHistory } from 'router';
        +|export { Link, useNavigate as useHistory } from 'router';
    """),
    "one of several declarations": (Move("javascript", "sys", "util"), """
        -|var a = require('a'), sys = require('sys');
        +|var a = require('a'), sys = require('util');
        sys.inspect(a);
    """),
    "a Go variable hides from its end on": (Move("go", "io/ioutil.ReadAll", "io.ReadAll"), """
        package p

        import (
        -|\t"io/ioutil"
        +|\t"io"
        \t"os"
        )

        func f() {
        -|\tioutil := ioutil.ReadAll(os.Stdin)
        +|\tioutil := io.ReadAll(os.Stdin)
        \tioutil.ReadAll()
        }
    """),
    "a nested Rust list": (Move("rust", "a::b::Old", "a::b::New"), """
        -|use a::{b::{Old, x}, y};
        -|fn f(o: Old) { let v = a::b::Old::new(); }
        +|use a::{b::{New, x}, y};
        +|fn f(o: New) { let v = a::b::New::new(); }
    """),
    "a Java package": (Move("java", "javax.inject", "jakarta.inject"), """
        -|import static javax.inject.Scopes.all;
        -|import javax.inject.*;
        -|class A { javax.inject.Named n; }
        +|import static jakarta.inject.Scopes.all;
        +|import jakarta.inject.*;
        +|class A { jakarta.inject.Named n; }
    """),
}  # fmt: skip
SUFFIXES = {"python": "py", "javascript": "js", "go": "go", "rust": "rs", "java": "java"}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("case", CASES)
def test_a_written_rule_makes_just_the_marked_changes(case, newline):
    rule, marked = CASES[case]
    before, after = (side.replace("\n", newline) for side in sides(marked))
    path, lines = f"a.{SUFFIXES[rule.language]}", [1] if "$" in str(rule) and "import" not in before else []
    assert apply([rule], path, before, lines) == after
    assert apply([rule], path, after) == after


def test_a_method_changes_on_the_given_lines_only():
    assert apply([HAS_KEY], "a.py", "a.has_key(1)\nb.has_key(2)\n", [2]) == "a.has_key(1)\n2 in b\n"


def test_a_fallback_changes_when_it_is_what_failed():
    before = "try:\n    from fast import Mapping\nexcept ImportError:\n    from collections import Mapping\n"
    assert apply([MAPPING], "a.py", before, [4]) == before.replace("collections", "collections.abc")


def test_a_name_that_another_file_imports_is_kept():
    compat = "from django.utils.encoding import force_text\n"
    tree = Files(
        {"kit/__init__.py": "", "kit/compat.py": compat, "kit/a.py": "from .compat import force_text\n"}
    )
    assert apply([FORCE], "kit/compat.py", compat, tree=tree).endswith("force_str as force_text\n")


def test_a_module_is_recognised_behind_a_re_export():
    user = "from kit.lib import Image\nImage.ANTIALIAS\n"
    tree = Files({"kit/__init__.py": "", "kit/lib.py": "from PIL import Image\n", "kit/a.py": user})
    rule = Move("python", "PIL.Image.ANTIALIAS", "PIL.Image.LANCZOS")
    assert apply([rule], "kit/a.py", user, tree=tree) == user.replace("ANTIALIAS", "LANCZOS")


def test_a_hidden_builtin_is_never_written():
    with pytest.raises(Unsure, match="float, which means something else"):
        apply([FLOAT], "a.py", "import numpy\ndef f(float):\n    return numpy.float(float)\n")


def test_a_call_is_never_made_twice():
    rule = Replace("python", "is_empty($x)", "$x is None or $x == ''")
    with pytest.raises(Unsure, match=r"evaluate read\(\) twice"):
        apply([rule], "a.py", "is_empty(read())\n")


def test_on_a_named_line_a_modules_function_is_not_taken_for_the_method():
    before = "import six\na.has_key(1), six.has_key(2)\n"
    assert apply([HAS_KEY], "a.py", before, [2]) == "import six\n1 in a, six.has_key(2)\n"


def test_the_first_rule_that_fits_wins():
    other = Move("python", "numpy.float", "numpy.float64")
    assert apply([other, FLOAT], "a.py", "import numpy\nnumpy.float\n") == "import numpy\nnumpy.float64\n"


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        (Move, ("cobol", "a.b", "a.c"), "not cobol"),
        (Move, ("python", "a b", "a.c"), "not a full name"),
        (Replace, ("python", "f($a)", "g($b)"), "not in the old"),
        (Replace, ("python", "$a", "g($a)"), "code of its own"),
        (Replace, ("python", "f($a", "g($a)"), "do not pair up"),
        (Keyword, ("python", "a.f", "x y"), "not the name of a keyword"),
    ],
)
def test_a_malformed_rule_says_what_is_wrong(kind, fields, message):
    with pytest.raises(EvoError, match=message):
        kind(*fields)
