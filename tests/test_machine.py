"""Containers and batch jobs: limits on cores and memory, and a compile cache that cannot be used."""

import importlib
import os
import sys
from configparser import ConfigParser
from pathlib import Path
from unittest.mock import patch

import pytest
from numba.core import caching
from packaging.requirements import Requirement

import skipgram_nb as sg
from skipgram_nb import compiling, extras

VERSION_2 = "0::/slurm/job/step"
VERSION_1 = "4:memory:/slurm/job/step\n3:cpu,cpuacct:/slurm/job/step\n1:name=systemd:/"


@pytest.mark.parametrize(
    "groups, files, cores, memory",
    [
        (VERSION_2, {"cpu.max": "250000 100000", "memory.max": "5000000"}, 3, 5_000_000),
        (
            VERSION_2,
            {
                "slurm/job/cpu.max": "400000 100000",
                "slurm/job/step/cpu.max": "max 100000",
                "slurm/memory.max": "7000000",
                "slurm/job/memory.max": "6000000",
                "slurm/job/step/memory.max": "max",
                "other/memory.max": "1",
            },
            4,
            6_000_000,
        ),
        (
            VERSION_1,
            {
                "cpu,cpuacct/slurm/job/cpu.cfs_quota_us": "50000",
                "cpu,cpuacct/slurm/job/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": "8000000",
            },
            1,
            8_000_000,
        ),
        (
            VERSION_1,
            {
                "cpu,cpuacct/cpu.cfs_quota_us": "-1",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
                "memory/slurm/job/step/memory.limit_in_bytes": "9000000",
            },
            64,
            9_000_000,
        ),
    ],
)
def test_the_limits_of_control_groups_hold(tmp_path, monkeypatch, groups, files, cores, memory):
    for name, text in (files | {"self": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(extras, "PROCESS_GROUPS", tmp_path / "self")
    monkeypatch.setattr(extras, "GROUP_TREES", tmp_path)
    monkeypatch.setattr(extras, "_core_quota", extras._core_quota.__wrapped__)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert (sg.Settings().threads, extras.usable_memory()) == (cores, memory)
    with pytest.raises(MemoryError):
        sg.train([list(range(5000))] * 5)


@pytest.fixture
def doubler(tmp_path, monkeypatch):
    """Makes a compiled function afresh, as a new process would, with its cache in `tmp_path`."""
    (tmp_path / "doubling.py").write_text("def double(x):\n    return 2 * x\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "doubling", raising=False)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")

    def make():
        dispatcher = compiling._jit(importlib.import_module("doubling").double)
        compiling._keep_on_disk(dispatcher)
        return dispatcher

    return make


def is_cached(make):
    double = make()
    assert double(21) == 42
    return bool(double.stats.cache_hits)


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_written_again(tmp_path, doubler, pattern):
    assert [is_cached(doubler), is_cached(doubler)] == [False, True]
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(file.read_bytes()[:40])
    assert [is_cached(doubler), is_cached(doubler)] == [False, True]


@pytest.mark.parametrize("refusing", ["os.makedirs", "os.replace"], ids=["read-only", "full"])
def test_code_runs_with_no_cache_to_write(doubler, refusing):
    with patch(refusing, side_effect=OSError("refused")):
        assert [is_cached(doubler), is_cached(doubler)] == [False, False]


def test_a_numba_without_the_private_names_gives_its_ordinary_cache(doubler):
    with patch.object(compiling, "_tolerant_cache", side_effect=AttributeError):
        assert [is_cached(doubler), is_cached(doubler)] == [False, True]
        assert type(doubler()._cache) is caching.FunctionCache
    assert compiling._jit(lambda: 7, an_option_that_has_gone=True)() == 7


def test_a_numba_without_the_private_names_still_inlines(monkeypatch):
    monkeypatch.setattr("numba.core.codegen.JITCodeLibrary", object)
    monkeypatch.setattr(compiling, "_helper_compiler", compiling._helper_compiler.__wrapped__)
    with pytest.raises(AttributeError):
        compiling._helper_compiler()
    monkeypatch.undo()
    with patch.object(compiling, "_helper_compiler", side_effect=AttributeError):
        double = compiling.inlined(lambda x: 2 * x)
    assert compiling.kernel(lambda x: double(x) + 1)(3) == 7


@pytest.mark.parametrize(
    "name, version, machine",
    [
        ("gensim", "4.4", {"python_version": "3.14"}),
        ("numba", "0.63", {"sys_platform": "darwin", "platform_machine": "x86_64"}),
    ],
)
def test_no_release_is_asked_for_where_it_has_no_wheel(name, version, machine):
    settings = ConfigParser()
    settings.read(Path(__file__).parents[1] / "settings.ini")
    lines = f"{settings['package']['requirements']}\n{settings['extras']['dev']}".splitlines()
    named = [Requirement(line) for line in lines if line.startswith(name)]

    def is_asked_for(machine):
        rules = [rule for rule in named if not rule.marker or rule.marker.evaluate(machine)]
        return bool(rules) and all(version in rule.specifier for rule in rules)

    assert is_asked_for({"python_version": "3.11", "sys_platform": "linux"}) and not is_asked_for(machine)
