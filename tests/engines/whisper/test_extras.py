import json
import shlex
import sys
from types import SimpleNamespace

import pytest

from mtt_tui.engines import extras
from mtt_tui.model.errors import InputError


@pytest.fixture
def command_for(monkeypatch):
    """The advised command's words, for a project installed from `origin`."""

    def advise(origin):
        distribution = SimpleNamespace(read_text=lambda name: origin and json.dumps(origin))
        monkeypatch.setattr(extras.metadata, "distribution", lambda name: distribution)
        with pytest.raises(InputError, match=r"^Hearing needs the `speech` extra") as raised:
            extras.require_extra("speech", "Hearing", "json", "no_such_module")
        return shlex.split(str(raised.value).partition(": ")[2])

    return advise


def test_a_module_that_is_there_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "heavy_module.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    extras.require_extra("speech", "Hearing", "heavy_module")
    assert "heavy_module" not in sys.modules


def test_a_checkout_is_installed_again_by_its_path_into_this_interpreter(command_for, tmp_path):
    checkout = tmp_path / "my checkout"
    checkout.mkdir()
    command = command_for({"url": checkout.as_uri(), "dir_info": {"editable": True}})
    assert sys.executable in command
    assert command[-2:] == ["-e", f"{checkout}[speech]"]


def test_a_git_install_keeps_its_commit(command_for):
    origin = {"url": "https://example.org/mtt.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}}
    assert command_for(origin)[-1] == "mtt-tui[speech] @ git+https://example.org/mtt.git@abc"


@pytest.mark.parametrize("origin", [None, {"url": "file:///deleted/checkout", "dir_info": {}}])
def test_an_unknown_origin_never_falls_back_on_pypi(command_for, origin):
    assert command_for(origin)[-1] == ".[speech]"
