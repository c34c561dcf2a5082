"""The package as pip installs it, used away from the checkout."""

import shutil
import subprocess
import sys

import pytest
from support import FUSION, FUSION_REPORT, PACKAGE

import opdiff

USE = """
import sys
import opdiff, tf_op_graph_vis
print(opdiff.__file__)
print(opdiff.diff(*sys.argv[1:]))
try:
    tf_op_graph_vis.grappler_optimized_graph(abs, (2,), "out.png", ["remapper"])
except ModuleNotFoundError as error:
    print(error)
"""


def pip(command, *arguments):
    options = ["--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check", "--quiet"]
    subprocess.run([sys.executable, "-m", "pip", command, *options, *arguments], check=True)


def as_wheel(clone):
    pip("wheel", "--wheel-dir", "dist", clone / "packaging/python")
    return f"dist/opdiff-{opdiff.__version__}-py3-none-any.whl"


def as_git_url(clone):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "--message", "Add the package"]):
        subprocess.run(["git", "-C", clone, *identity, *command], check=True)
    return f"git+{clone.as_uri()}#subdirectory=packaging/python"


@pytest.mark.parametrize("source", [as_wheel, as_git_url])
def test_an_installed_package_works_alone(tmp_path, source):
    clone, site = tmp_path / "clone", tmp_path / "site"
    shutil.copytree(PACKAGE, clone / "packaging/python", ignore=shutil.ignore_patterns("build", "*.egg-info"))
    pip("install", "--target", site, source(clone))
    shutil.rmtree(clone)

    # There is no bin/, whose scripts would shadow the program.
    installed = ["opdiff", f"opdiff-{opdiff.__version__}.dist-info", "tf_op_graph_vis"]
    assert sorted(path.name for path in site.iterdir()) == installed
    assert sorted(path.parent.name for path in site.glob("*/py.typed")) == ["opdiff", "tf_op_graph_vis"]

    # -S leaves only the standard library, and the C locale must not garble the report.
    environment = {"PYTHONPATH": str(site), "PATH": str(opdiff.find_program().parent), "LC_ALL": "C"}
    output = subprocess.check_output([sys.executable, "-S", "-c", USE, *FUSION], env=environment, encoding="utf-8")
    assert output.splitlines() == [
        str(site / "opdiff/__init__.py"),
        *FUSION_REPORT.splitlines(),
        "grappler_optimized_graph runs the model, so it needs TensorFlow: pip install tensorflow",
    ]
