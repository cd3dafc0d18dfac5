import json
from pathlib import Path

from tests.engines.mix.stand_in import CLIENT_ID, MODEL, SECRET


def write_config(server=None, path="config.json", encoding="utf-8", **changes):
    """A config.json in the Mix Testing Tool's own layout."""
    oauth, address = (
        (server.oauth_url, server.grpc_address) if server else ("https://a.test/token", "m.test:443")
    )
    document = {
        "urls": {"oauth": oauth, "asr": address, "nlu": address},
        "credentials": {"oauth_scopes": "asr nlu", "client_id": CLIENT_ID, "client_secret": SECRET},
        "description": "trips",
        "log_level": "INFO",
        "language": "eng-USA",
        "asr": None,
        "nlu": {"model_uri": MODEL, "wordset_path": None, "useEntityF1": True},
        **changes,
    }
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(json.dumps(document, indent=2), encoding)
    return Path(path)
