"""StableHLO against the HLO that XLA makes of it."""

import re
import subprocess
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
from support import rewrites

import opdiff


def test_each_program_equals_its_hlo_and_no_mutant_does():
    """In a process of its own, since JAX reads the number of devices only once."""
    script = Path(__file__).with_name("translation_check.py")
    command = [sys.executable, script, opdiff.find_program(), "--mutants", "2"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr[-2000:]
    programs, *mutants = map(int, re.findall(r"\d+", done.stdout))
    assert programs > 60
    assert len(mutants) == 2
    assert min(mutants) > 20


def test_an_export_is_compared_with_hlo():
    x = jnp.ones(4)
    exported = jax.export.export(jax.jit(lambda x: jnp.tanh(x) * 2))(x)
    same, other = (jax.jit(lambda x, f=f: f(x) * 2).lower(x).as_text("hlo") for f in (jnp.tanh, jnp.sin))
    opdiff.assert_same(exported, same)
    assert rewrites(opdiff.diff(exported, other)) == {"tanh → sine": 1}
