"""The reference with one flaw each."""

import json
import os
import subprocess
import time
from pathlib import Path

from reference_impl.guest import Guest


class Sound(Guest):
    pass


class ForgetsAccept(Guest):
    def execute(self, params, context, http):
        def send(request):
            return http(request | {"headers": {k: v for k, v in request["headers"].items() if k != "Accept"}})

        return super().execute(params, context, send)


class Impatient(Guest):
    def execute(self, params, context, http):
        return super().execute(params, context, lambda request: http(request | {"timeout_ms": 5}))


class BreaksGetIssue(Guest):
    def execute(self, params, context, http):
        def send(request):
            return http(request | {"method": "PUT"} if '"github.get_issue"' in context else request)

        return super().execute(params, context, send)


class Crashes(Guest):
    def execute(self, params, context, http):
        raise RuntimeError("\x1b[2J[bold]boom")


class Vanishes(Guest):
    def execute(self, params, context, http):
        os._exit(7)


class HangsInGetIssue(Guest):
    """It leaves the ids of its parent, itself and its child in the file `pids`."""

    def execute(self, params, context, http):
        if '"github.get_issue"' in context:
            child = subprocess.Popen(["sleep", "600"])
            Path("draft").write_text(json.dumps([os.getppid(), os.getpid(), child.pid]))
            Path("draft").replace("pids")
            time.sleep(600)
        return super().execute(params, context, http)
