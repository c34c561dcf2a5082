"""What stops the wheel's build."""

import json
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[2] / "packaging/wheel"))
import licences


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setattr(licences, "COMPILED_IN", ())

    def with_one_package(licence, bundled="lib/libx.so", has_text=True):
        info = tmp_path / "cache/info"
        for folder in (info / "recipe", info / "licenses", tmp_path / "conda-meta"):
            folder.mkdir(parents=True)
        (info / "recipe/meta.yaml").write_text("source:\n  url: https://example.com/x-1.0.tar.gz\n")
        if has_text:
            (info / "licenses/COPYING").write_text("terms")
        record = {"name": "x", "version": "1.0", "license": licence, "files": ["lib/libx.so"]}
        (tmp_path / "conda-meta/x.json").write_text(json.dumps(record | {"extracted_package_dir": str(info.parent)}))
        licences.write_licences([tmp_path / bundled], tmp_path, tmp_path / "out")
        return (tmp_path / "out/BUNDLED.md").read_text().splitlines()[-1]

    return with_one_package


def test_an_allowed_alternative_is_chosen(write, tmp_path):
    assert write("GPL-2.0-only OR FTL") == "| x | 1.0 | FTL | https://example.com/x-1.0.tar.gz | libx.so |"
    assert (tmp_path / "out/x/COPYING").read_text() == "terms"


@pytest.mark.parametrize(
    "licence", ["GPL-2.0-or-later", "MIT AND GPL-3.0-only", "GPL-3.0-only AND (Zlib OR MIT OR ISC)", "Custom", ""]
)
def test_another_licence_is_refused(write, licence):
    with pytest.raises(licences.LicenceError, match="not known to allow bundling"):
        write(licence)


def test_a_library_of_no_package_is_refused(write):
    with pytest.raises(licences.LicenceError, match="liby.so is of no package"):
        write("MIT", bundled="lib/liby.so")


def test_a_package_without_a_text_is_refused(write):
    with pytest.raises(licences.LicenceError, match="x has no licence text"):
        write("MIT", has_text=False)
