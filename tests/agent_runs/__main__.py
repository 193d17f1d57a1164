"""Write these agents' folders in sample_sessions/: python -m tests.agent_runs"""

import shutil

from tests.agent_runs import SAMPLED
from tests.agent_runs.story import tell
from tests.make_samples import FOLDER

for name, kind in SAMPLED.items():
    shutil.rmtree(FOLDER / name, ignore_errors=True)
    with kind(FOLDER / name) as agent:
        tell(agent)
