import ast

import pytest

from evalkit.grading.run.sandbox import syntax

#: Each expression with the value that Python 3.12 gives it.
F_STRINGS = {
    'f"{d["k"]}"': "1.5",
    'f"{d["k"]:.{len("ab")}f}|{d["k"]!r:>4}"': "1.50| 1.5",
    'f"{d["k"] = }"': 'd["k"] = 1.5',
    'f"{"a"=}" f"{d["k"]=:.0f}"': '"a"=\'a\'d["k"]=2',
    'f"{"\\n".join("ab")}\\t{{}}"': "a\nb\t{}",
    'f"{f"{f"{1 + 1}"}"}"': "2",
    'rf"\\d{"}"}" "#"': "\\d}#",
    'f"\\N{DEGREE SIGN}{d["k"] != 1}"': "°True",
    'f"{d[\n"k"]  # a comment\n}"': "1.5",
    'f"{ {"a": 1}["a"] }{(lambda: ":")()}"': "1:",
    'f"""{d["""k"""]}\n"x" """': '1.5\n"x" ',
}


@pytest.mark.parametrize("code", F_STRINGS)
def test_newer_f_strings_keep_their_value_and_later_lines_their_number(code):
    parsed = syntax.parse(f"value = {code}  # it's\nlast = 1")
    names = {"d": {"k": 1.5}}
    exec(compile(parsed.tree, "<cell>", "exec"), names)
    assert names["value"] == F_STRINGS[code]
    assert parsed.tree.body[-1].lineno == code.count("\n") + 2
    assert not parsed.inexact_lines


@pytest.mark.parametrize(
    "code",
    [
        "def f[T: (int, 'str'), *Ts](x: T): pass",
        "class Box[\n    T = int\n](list): pass",
        "type Pair[T] = tuple[T, T]",
        "try: pass\nexcept KeyError, ValueError: pass",
        "page = t'{name}'",
    ],
)
def test_other_newer_syntax_parses(code):
    last = syntax.parse(f"{code}\nlast = 'def g[T]'").tree.body[-1]
    assert (last.lineno, ast.literal_eval(last.value)) == (code.count("\n") + 2, "def g[T]")


@pytest.mark.parametrize(
    "code",
    [
        'f"{}"',
        'f"{x"',
        'f"x}"',
        'f"{x!z}"',
        'f"{x y}"',
        'f"{x)}"',
        'f"{1)+(2}"',
        'f"a\nb"',
        '"a',
        "def f[](): 1",
        "x = (",
        "print 1",
    ],
)
def test_an_error_on_every_python_stays_an_error(code):
    with pytest.raises(SyntaxError):
        syntax.parse(code)
