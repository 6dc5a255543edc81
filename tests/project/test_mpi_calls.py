"""Only src/parallel calls MPI or touches a team's communicator."""

import re

COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', re.DOTALL)
USE = re.compile(r"\bP?MPI_\w+|(?:->|\.)\s*comm\b")


def uses(source):
    return USE.findall(COMMENT_OR_STRING.sub(" ", source))


def test_no_other_folder_uses_mpi(root):
    found = {
        str(path.relative_to(root)): uses(path.read_text())
        for path in (root / "src").rglob("*")
        if path.suffix in (".c", ".h", ".inc") and not path.is_relative_to(root / "src/parallel")
    }
    assert len(found) > 100
    assert {path: words for path, words in found.items() if words} == {}


def test_uses_are_noticed():
    source = """
        /* MPI_SUM would do. */
        MPI_Barrier(team->comm);
        pass(context->team.comm, request.command, getenv("MPI_HOME"));
    """
    assert uses(source) == ["MPI_Barrier", "->comm", ".comm"]
