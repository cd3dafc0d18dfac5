import os
from pathlib import Path

REPO = Path(__file__).resolve().parent.parent
SAMPLE = REPO / "sample_data" / "flights"
SHARED_DATA = Path(os.environ.get("MTT_TEST_DATA") or REPO.parent / "shared" / "data")
