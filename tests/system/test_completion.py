"""Presses Tab in real shells."""

import os
import pty
import select
import subprocess
from pathlib import Path

import pytest

# Ctrl-T writes the line that is being edited to the file `line`, and ends the shell.
SHELLS = {
    "bash": (
        ["bash", "--norc", "-i"],
        "source {prefix}/share/bash-completion/completions/opdiff;"
        """bind -x '"\\C-t": echo -n "$READLINE_LINE" >line; exit'""",
    ),
    "zsh": (
        ["zsh", "-f", "-i"],
        "fpath=({prefix}/share/zsh/site-functions $fpath); autoload compinit; compinit -u -D; bindkey -e;"
        "save() {{ print -rn -- $BUFFER >line; kill -9 $$ }}; zle -N save; bindkey ^T save",
    ),
}


def read_until(terminal, mark):
    seen = b""
    while mark not in seen:
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 4096)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("opdiff bl", "opdiff blame "),
        ("opdiff mod", r"opdiff model\ 1.hlo "),
        ("opdiff diff a mod", r"opdiff diff a model\ 1.hlo "),
        ("opdiff diff --mar", "opdiff diff --markdown "),
        ("opdiff diff --match st", "opdiff diff --match structure "),
        ("opdiff diff --ignore sha", "opdiff diff --ignore sharding "),
        ("opdiff diff --ignore at", "opdiff diff --ignore attr="),
        ("opdiff export --palette=co", "opdiff export --palette=colorblind "),
        ("opdiff export --focus mod", "opdiff export --focus mod"),
        ("opdiff capture -- python mod", r"opdiff capture -- python model\ 1.hlo "),
        ("graphdef2pydot -g0 mod", r"graphdef2pydot -g0 model\ 1.hlo "),
        ("xla2graph --stdout_fmt j", "xla2graph --stdout_fmt json "),
    ],
)
def test_tab_completes(prefix, needs, shell, typed, completed):
    needs(shell)
    Path("model 1.hlo").touch()
    command, set_up = SHELLS[shell]
    terminal, other_end = pty.openpty()
    variables = {"PATH": os.environ["PATH"], "HOME": str(Path.cwd()), "TERM": "vt100", "INPUTRC": "/dev/null"}
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], other_end)
    with subprocess.Popen(command, env=variables, start_new_session=True, **streams) as process:
        try:
            os.write(terminal, f"{set_up.format(prefix=prefix)}; PS1=re''ady\n".encode())
            read_until(terminal, b"ready")
            os.write(terminal, f"{typed}\t\x14".encode())
            process.wait(60)
        finally:
            process.kill()
            os.close(terminal)
            os.close(other_end)
    assert Path("line").read_text() == completed
