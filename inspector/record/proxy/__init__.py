"""The local proxy behind `inspector record`.

It forwards each call as it came, and logs the calls to models. Importing it imports the HTTP library.
"""

from inspector.record.proxy.notices import COMMAND_NOTICES
from inspector.record.proxy.plan import PROVIDERS, Plan
from inspector.record.proxy.process import Supervisor
from inspector.record.proxy.server import Proxy

__all__ = ["COMMAND_NOTICES", "PROVIDERS", "Plan", "Proxy", "Supervisor"]
