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


class RetitlesFilteredPulls(Guest):
    def execute(self, params, context, http):
        outcome = super().execute(params, context, http)
        if '"state"' not in params or "output" not in outcome:
            return outcome
        return outcome | {"output": outcome["output"].replace('"title":"', '"title":"New: ')}


class Crashes(Guest):
    def execute(self, params, context, http):
        raise RuntimeError("\x1b[2J[bold]boom")


class CrashesInGetRepo(Guest):
    def execute(self, params, context, http):
        assert '"github.get_repo"' not in (context or "")
        return super().execute(params, context, http)


class RaisesToReject(Guest):
    def execute(self, params, context, http):
        outcome = super().execute(params, context, http)
        if '"github.get_repo"' in (context or "") and outcome.get("kind") == "input":
            raise ValueError(params)
        return outcome


class HidesGone(Guest):
    hidden = ("410",)

    def execute(self, params, context, http):
        outcome = super().execute(params, context, http)
        is_hidden = outcome.get("code", "").endswith(self.hidden)
        return {"type": "success", "output": "{}"} if is_hidden else outcome


class AlsoHides501(HidesGone):
    hidden = ("410", "501")


class AlsoHides404(RaisesToReject):
    def execute(self, params, context, http):
        outcome = super().execute(params, context, http)
        is_404 = '"github.get_repo"' in (context or "") and outcome.get("code", "").endswith("404")
        return {"type": "success", "output": "{}"} if is_404 else outcome


class HasOneTool(Guest):
    def execute(self, params, context, http):
        if '"github.get_repo"' in (context or ""):
            return super().execute(params, context, http)
        return {"type": "failure", "kind": "input", "code": "unsupported_github_capability", "message": None}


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
