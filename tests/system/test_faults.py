"""Signals, dying workers and failing outputs, on the real processes."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

NODES = 30_000


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    """A graph that keeps each stage of an export busy for a while."""
    path = tmp_path_factory.mktemp("large") / "large.hlo"
    lines = (f"n{i} = f32[] add(n{i - 1}, n{max(0, i - 2 - i * i % 1009 % 7)})" for i in range(1, NODES))
    path.write_text("HloModule m\nENTRY e {\nn0 = f32[] parameter(0)\n" + "\n".join(lines) + "\n}\n")
    return path


@pytest.fixture
def start(tmp_path_factory):
    """Starts opdiff as a terminal would: in a process group of its own, and with Ctrl-C heeded."""
    started = []
    variables = {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(tmp_path_factory.mktemp("settings"))}

    def in_new_group(*arguments, **options):
        options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        options |= {"env": {"PATH": os.environ["PATH"], **variables}, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(["opdiff", *arguments], start_new_session=True, **options))
        return started[-1]

    yield in_new_group
    for process in started:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return result


def workers_of(process):
    """The live opdiff-layout processes in its group, whether or not it has ended."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            name, rest = stat.read_text().rsplit(")", 1)
            state, _, group = rest.split()[:3]
            if name.endswith("(opdiff-layout") and state != "Z" and int(group) == process.pid:
                found.append(int(stat.parent.name))
    return found


def is_writing(process):
    assert process.poll() is None
    with contextlib.suppress(OSError):
        return any(Path(os.readlink(link)).parent == Path.cwd() for link in Path(f"/proc/{process.pid}/fd").iterdir())
    return False


def files():
    return {path.name: path.read_text() for path in Path.cwd().iterdir()}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("command", [["export", "-o", "out.svg"], []], ids=["export", "window"])
def test_a_signal_during_layout_leaves_no_worker_and_no_file(start, large, command, number):
    process = start(*command, large, "--view", "all")
    wait_for(lambda: workers_of(process))
    process.send_signal(number)
    assert process.wait(120) == -number
    wait_for(lambda: not workers_of(process))
    assert files() == {}


@pytest.mark.parametrize(
    ("name", "number"), [("out.png", signal.SIGINT), ("out.pdf", signal.SIGTERM), ("out.html", signal.SIGINT)]
)
def test_a_signal_while_writing_leaves_the_old_file(start, large, name, number):
    Path(name).write_text("old")
    process = start("export", large, "--view", "all", "--scale", "0.2", "-o", name)
    wait_for(lambda: is_writing(process))
    os.killpg(process.pid, number)
    assert process.wait(120) == -number
    assert process.stderr.read() == ""
    assert files() == {name: "old"}


def test_a_worker_that_is_killed_costs_no_node(start, large):
    process = start("export", large, "--view", "all", "-o", "out.json")
    os.kill(wait_for(lambda: workers_of(process))[0], signal.SIGKILL)
    assert process.wait(120) == 0
    assert Path("out.json").read_text().count('"kind"') >= NODES
    assert workers_of(process) == []


def test_a_read_only_folder_is_named(samples):
    # Root writes anywhere, unless it gives that up.
    humbly = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    Path("kept").mkdir(mode=0o555)
    done = subprocess.run([*humbly, "opdiff", "export", *samples, "-o", "kept/out.png"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, "opdiff: kept/out.png: cannot write it: Permission denied\n")
    assert os.listdir("kept") == []


@pytest.mark.parametrize("command", [["diff", "--json", "--all"], ["xla2graph"]])
def test_a_pipe_that_closes_ends_the_program_quietly(start, large, command):
    process = start(*command, *[large] * (2 if command[0] == "diff" else 1), stdout=subprocess.PIPE)
    assert process.stdout.read(1)
    process.stdout.close()
    assert process.wait(120) == -signal.SIGPIPE
    assert process.stderr.read() == ""


@pytest.mark.parametrize("command", [["info"], ["diff"], ["diff", "--json"], ["diff", "--markdown"], ["passes"]])
def test_output_that_cannot_be_written_is_trouble_and_no_verdict(start, samples, command):
    with open("/dev/full", "w") as full:
        process = start(*command, *samples[: 1 if command == ["info"] else 2], stdout=full)
    assert process.wait(120) == 2
    assert process.stderr.read() == "opdiff: cannot write to standard output: No space left on device\n"
