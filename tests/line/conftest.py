import os
import shutil
from importlib.util import find_spec

# The main job needs none of this, so these tests are left out without it; but never in CI.
if not os.environ.get("CI") and not (
    find_spec("piper") and find_spec("baresip") and shutil.which("flite")
):
    collect_ignore = ["test_taking_turns.py", "test_live_calls.py", "test_switchboard.py"]
