"""Uses an installed mtt that has no extras. Run it with that installation's Python, in an empty folder."""

import json
import os
import socket
import subprocess
import sys
from importlib import metadata
from pathlib import Path

MTT = Path(sys.executable).with_name("mtt")
NEEDS_EXTRA = {
    "speech": "run demo/flights/truth.tsv --mode asr --limit 1",
    "mix": "run demo/flights/truth.tsv --mode asr --limit 1 --asr-engine mix={address}",
    "embeddings": "test nlu -u demo/bikeshop/data --cross-validation -f 2 -c demo/configs/minilm.yml",
    "dask": "test nlu -u demo/bikeshop/data --cross-validation -f 2 --scheduler tcp://{address}",
}


def run(*command, status=0, folder="."):
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == status, f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


def check_contents():
    files = {str(file) for file in metadata.files("mtt-tui") if file.suffix != ".pyc"}
    assert {"mtt_tui/ui/app.tcss", "mtt_tui/py.typed", "nuance/conversion.py"} <= files
    ours = ("mtt_tui/", "mtt_tui-", "nuance/conversion.py", "../")
    junk = [name for name in files if not name.startswith(ours) or "/." in name.lstrip("./")]
    assert not junk, junk


def check_commands():
    demo = json.loads(run(MTT, "demo", "demo", "--json", status=1).stdout)
    assert demo["transactions"]["count"] == 190 and demo["transactions"]["server_failed"] == 0
    run(MTT, "run", "demo/flights/truth.tsv", "--out", "run", "--fail-under", "pass_rate=0.5")
    assert "Boston" in Path("run/report.html").read_text()
    stories = json.loads(run(MTT, "test", "--json", folder="demo/bikeshop").stdout)
    assert stories["transactions"]["passed"] > 0
    converted = run(sys.executable, "-m", "nuance.conversion", "-i", "demo/flights/project.trsx")
    assert "iBookFlight" in Path(converted.stdout.strip()).read_text()
    assert "--nlu-engine" in run(MTT, "completion", "bash").stdout


def check_python():
    script = "import mtt_tui; print(len(mtt_tui.open_run('run').cases()))"
    assert run(sys.executable, "-c", script).stdout == "60\n"


def check_missing_extras():
    with socket.create_server(("127.0.0.1", 0)) as unused:
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        for extra, command in NEEDS_EXTRA.items():
            message = run(MTT, *command.format(address=address).split(), status=2).stderr
            assert f"[{extra}]" in message and "Traceback" not in message, message


if __name__ == "__main__":
    os.environ.update({name: str(Path(name).absolute()) for name in ("MTT_CACHE", "MTT_STATE", "MTT_CONFIG")})
    check_contents()
    check_commands()
    check_python()
    check_missing_extras()
    print(f"{MTT} works")
