"""Parsing code that was written for a newer Python than the grader's.

Students' kernels are often a version or two ahead. F-strings of Python 3.12 are translated exactly.
Type parameters, `type` statements, `except A, B:` and template strings are replaced by the nearest
older code, and their lines are reported. Any other syntax error stays an error.
"""

import ast
import re
from dataclasses import dataclass, field

_COMMENT_OR_STRING = re.compile(r"""#[^\n]*|(?:\b(?P<prefix>\w{1,2}))?(?P<quote>'{3}|"{3}|'|")""")
_BRACKETS = r"\[(?:[^][]|\[(?:[^][]|\[[^][]*\])*\])+\]"
#: Each pattern is matched with the strings and comments taken out.
_NEAREST_OLDER = {
    rf"(?m)^([ \t]*(?:async +def|def|class) +\w+) *{_BRACKETS}": r"\1",
    rf"(?m)^([ \t]*)type +(\w+) *(?:{_BRACKETS})? *=(?!=)": r"\1\2 = lambda:",
    r"(?m)^([ \t]*except\*?) +([\w.]+(?: *, *[\w.]+)+) *:": r"\1 (\2):",
}
_TEMPLATE_STRING = "__import__('string.templatelib')"
_FIELD_NAME = "_evalkit_field_{}_"


@dataclass
class Parsed:
    tree: ast.Module
    #: Lines that were replaced by code which may behave differently.
    inexact_lines: set[int] = field(default_factory=set)


def parse(source: str, filename: str = "<cell>") -> Parsed:
    """Raises the grader's own SyntaxError unless a newer Python accepts the source."""
    try:
        return Parsed(ast.parse(source, filename))
    except SyntaxError as error:
        try:
            return _Translation(source).parse()
        except (SyntaxError, IndexError):
            raise error from None


class _Translation:
    """Replaces each expression in an f-string by a name, parses, and puts the expressions back."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.at = 0
        self.expressions: dict[str, ast.expr] = {}

    def parse(self) -> Parsed:
        code, literals = "", []
        while found := _COMMENT_OR_STRING.search(self.source, self.at):
            code += self.source[self.at : found.start()]
            literal = self._literal(found)
            literals.append(literal)
            code += "\0" + "\n" * literal.count("\n") + "\1"
        code += self.source[self.at :]
        inexact = set()
        for pattern, older in _NEAREST_OLDER.items():
            for found in reversed(list(re.finditer(pattern, code))):
                inexact.add(code.count("\n", 0, found.start()) + 1)
                before = code.count("\0", 0, found.start())
                del literals[before : before + found[0].count("\0")]
                kept_lines = " \\\n" * found[0].count("\n")
                code = (
                    code[: found.start()] + found.expand(older) + kept_lines + code[found.end() :]
                )
        remaining = iter(literals)
        tree = ast.parse(re.sub("\0\n*\1", lambda _: next(remaining), code))
        for node in ast.walk(tree):
            if isinstance(node, ast.FormattedValue) and isinstance(node.value, ast.Name):
                node.value = self._expression_for(node.value)
        return Parsed(tree, inexact)

    def _expression_for(self, name: ast.Name) -> ast.expr:
        expression = self.expressions.get(name.id, name)
        for node in ast.walk(expression):
            ast.copy_location(node, name)
        return expression

    def _literal(self, found: re.Match[str]) -> str:
        """Read the comment or string that begins here, and return it in older syntax."""
        self.at = found.end()
        if not (quote := found["quote"]):
            return found[0]
        prefix = (found["prefix"] or "").lower()
        if prefix not in ("f", "fr", "rf", "t", "tr", "rt"):
            while not self.source.startswith(quote, self.at):
                self.at += 2 if self.source[self.at] == "\\" else 1
            self.at += len(quote)
            return self.source[found.start() : self.at]
        text = self._text(quote, raw="r" in prefix)
        literal = _TEMPLATE_STRING if "t" in prefix else found[0] + text + quote
        lost_lines = self.source.count("\n", found.start(), self.at) - literal.count("\n")
        return literal + " \\\n" * lost_lines

    def _text(self, end: str, *, raw: bool) -> str:
        """Read the text of an f-string up to its closing quote, or of a format up to its `}`."""
        pattern = r"\\[^{}]|[^{]" if raw else r"\\N\{[^}]*\}|\\[^{}]|[^{]"
        plain = re.compile(pattern if end == "}" else r"\{\{|" + pattern)
        text = ""
        while not self.source.startswith(end, self.at):
            if found := plain.match(self.source, self.at):
                text, self.at = text + found[0], found.end()
            else:
                text += self._field(raw=raw)
        self.at += len(end)
        return text

    def _field(self, *, raw: bool) -> str:
        """Read a `{...}` of an f-string."""
        start = self.at = self.at + 1
        depth = 0
        while depth or not re.match(r"[}:]|![^=]", self.source[self.at : self.at + 2]):
            if found := _COMMENT_OR_STRING.match(self.source, self.at):
                self._literal(found)
            else:
                depth += (self.source[self.at] in "([{") - (self.source[self.at] in ")]}")
                self.at += 1
                if depth < 0:
                    raise SyntaxError
        code = self.source[start : self.at]
        shows_code = code.rstrip().endswith("=")
        conversion = form = ""
        if found := re.compile(r"(!\w+)\s*").match(self.source, self.at):
            conversion, self.at = found[1], found.end()
        closing, self.at = self.source[self.at], self.at + 1
        if closing == ":":
            form = ":" + self._text("}", raw=raw)
        elif closing != "}":
            raise SyntaxError
        if not shows_code:
            return "{" + self._name(code) + conversion + form + "}"
        value = self._name(code.rstrip()[:-1]) + (conversion + form or "!r")
        return "{" + self._name(repr(code)) + "}{" + value + "}"

    def _name(self, code: str) -> str:
        match code.strip() and _Translation(f"({code}\n)").parse().tree.body:
            case [ast.Expr(expression)]:
                name = _FIELD_NAME.format(len(self.expressions))
                self.expressions[name] = expression
                return name
        raise SyntaxError
