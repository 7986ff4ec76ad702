"""What of a plug-in's code a method can reach, in a form that comments and layout leave alone."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import copy
from typing import Any, NamedTuple

REGISTRIES = {"BASE_MODELS", "STRATEGIES", "DRAFT_LOSSES", "DECODING_RULES"}
ALWAYS = ""  # stands for the name of what defines none, and so may change anything
EVERYTHING = "*"
DYNAMIC = {"globals", "eval", "exec"}  # with these, code can reach any name


class Reference(NamedTuple):
    module: str
    name: str


class Outline:
    """A file's top-level statements, by the name that each defines."""

    def __init__(self, tree: ast.Module, plugins: Collection[str] = ()) -> None:
        self.defining: dict[str, list[ast.stmt]] = defaultdict(list)
        own = set[str]()  # the names of the user's code
        for statement in _with_single_imports(tree.body):
            if _is_remark(statement) or _registers(statement) or _is_for_scripts(statement):
                continue
            name, is_import = (
                _name_of(statement),
                isinstance(statement, ast.Import | ast.ImportFrom),
            )
            # The user's decorator may put a function into a table, where any method can find it.
            self.defining[ALWAYS if own & _called_at_once(statement) else name].append(statement)
            if not is_import or next(imported_modules(statement), None) in plugins:
                own.add(name)


def reached(outlines: Mapping[str, Outline], roots: Iterable[Reference]) -> list[Any]:
    """The statements that these names lead to, in any of the files, as plain lists."""
    waiting, seen, found = list(roots), set[Reference](), {}
    while waiting:
        reference = waiting.pop()
        if reference in seen or reference.module not in outlines:
            continue
        seen.add(reference)
        module, defining = reference.module, outlines[reference.module].defining
        waiting.append(Reference(module, ALWAYS))
        if reference.name == EVERYTHING:
            waiting += [Reference(module, name) for name in defining]
        elif reference.name in defining:
            found[reference] = _plain(defining[reference.name])
            for statement in defining[reference.name]:
                waiting += _references(statement, module)
    return [found[reference] for reference in sorted(found)]


def imported_modules(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def _references(statement: ast.stmt, module: str) -> Iterator[Reference]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            yield Reference(module, EVERYTHING if node.id in DYNAMIC else node.id)
        elif isinstance(node, ast.Import):
            yield from (Reference(alias.name, EVERYTHING) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield from (Reference(node.module, alias.name) for alias in node.names)


def _with_single_imports(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Each once, and with one name: one more changes nothing for the others."""
    seen = set()
    for statement in statements:
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            yield statement
            continue
        for alias in statement.names:
            single = copy(statement)
            single.names = [alias]
            if ast.unparse(single) not in seen:
                seen.add(ast.unparse(single))
                yield single


def _name_of(statement: ast.stmt) -> str:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
        case ast.Import(names=[alias]) | ast.ImportFrom(names=[alias]) if alias.name != "*":
            return alias.asname or alias.name.partition(".")[0]
    return ALWAYS


def _called_at_once(statement: ast.stmt) -> set[str]:
    """The names in what a definition calls when its file is loaded."""
    called: list[ast.expr] = []
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        called = statement.decorator_list
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        called = [node.func for node in ast.walk(statement) if isinstance(node, ast.Call)]
    return {node.id for each in called for node in ast.walk(each) if isinstance(node, ast.Name)}


def _registers(statement: ast.stmt) -> bool:
    """An entry counts for its own method alone, by its values."""
    match statement:
        case ast.Assign(targets=[ast.Subscript(value=registry)]):
            return ast.unparse(registry).rpartition(".")[2] in REGISTRIES
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=registry, attr="update"))):
            return ast.unparse(registry).rpartition(".")[2] in REGISTRIES
        case ast.For(body=body, orelse=[]):
            return all(map(_registers, body))
    return False


def _is_for_scripts(statement: ast.stmt) -> bool:
    is_guard = isinstance(statement, ast.If) and not statement.orelse
    return is_guard and ast.unparse(statement).startswith("if __name__ == '__main__':")


def _is_remark(node: object) -> bool:
    """A docstring, or `pass`."""
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, ast.Pass)


def _plain(node: Any) -> Any:
    """Without empty fields, as each Python adds some: ast.dump would differ between them."""
    if isinstance(node, list):
        return [_plain(each) for each in node if not _is_remark(each)]
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if isinstance(node, ast.AST):
        fields = {name: _plain(value) for name, value in ast.iter_fields(node)}
        return [type(node).__name__, {name: value for name, value in fields.items() if value}]
    return node
