"""Help texts, which are read from the source only when someone asks for them."""

import ast
import inspect
from functools import cache
from itertools import pairwise

from somsim.options import Options


def purpose(options: type[Options]) -> str:
    """Return the first paragraph of a class's own docstring, on one line."""
    return " ".join((options.__doc__ or "").strip().partition("\n\n")[0].split())


def option_help(options: type[Options]) -> dict[str, str]:
    """Return the docstring under each option. One that is declared again may inherit its text."""
    texts: dict[str, str] = {}
    for base in reversed(options.__mro__):
        if issubclass(base, Options):
            texts |= _docstrings(base)
    return {
        key: field.description or texts.get(key, "") for key, field in options.model_fields.items()
    }


def has_source(options: type[Options]) -> bool:
    """Tell whether help can be read at all. A class typed at a prompt has no source."""
    return bool(_body(options))


@cache
def _body(options: type) -> list[ast.stmt]:
    try:
        source = inspect.getsource(options)
    except (OSError, TypeError):
        return []
    # An indented class cannot be dedented safely, since its strings may start further left.
    tree: ast.AST = ast.parse(f"if True:\n{source}" if source[0].isspace() else source)
    return next(node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)).body


def _docstrings(options: type) -> dict[str, str]:
    texts = {}
    for pair in pairwise(_body(options)):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=key)), ast.Expr(ast.Constant(value=str(text))):
                texts[key] = " ".join(text.split())
    return texts
