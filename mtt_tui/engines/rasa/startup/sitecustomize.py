"""For a `rasa` behind a wrapper: swaps the token that `ps` shows for the real one, from the environment.

Rasa's own interpreter runs this as it starts, so it must suit Python 3.6 and import nothing of mtt.
"""

import os
import sys

arguments = getattr(sys, "argv", [])
# Not in a wrapper that is Python too, since that would hand the real token on in the open.
if arguments[1:3] == ["run", "--enable-api"] and "--auth-token" in arguments:
    arguments[arguments.index("--auth-token") + 1] = os.environ.pop("MTT_RASA_TOKEN")
