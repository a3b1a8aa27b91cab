"""Checks whose findings are fixed beforehand, so that the engine can be tested with no implementation."""

import os
from dataclasses import dataclass

from msgspec.structs import replace

from conformance import __version__
from conformance.contract.requirements import guest as req
from conformance.core.findings import Finding
from conformance.core.settings import Settings
from conformance.engine.checks import Check
from conformance.engine.plan import Plan
from conformance.engine.results import Run, Selection, SuiteInfo, TargetInfo
from conformance.engine.runner import run_plan
from conformance.engine.selection import shard
from conformance.engine.session import GuestSession
from conformance.engine.target import GuestTarget

MUST = Finding(req.ENDPOINT, "wrong path")
OTHER_MUST = Finding(req.METHOD, "wrong method")
SHOULD = Finding(req.TIMEOUT, "another timeout")
CRASH = Finding(req.ANSWERS, "exits")


class Scripted(Check):
    requirements = (req.ENDPOINT, req.METHOD, req.TIMEOUT, req.ANSWERS)

    def __init__(self, id, *findings, raises=None):
        self.id = id
        self.tool = id.split("/")[1]
        self._findings = findings
        self._raises = raises

    def run(self, session):
        if self._raises:
            raise self._raises
        return list(self._findings)


class _Idle:
    def close(self):
        pass


@dataclass(frozen=True)
class NoTarget(GuestTarget):
    label = "scripted"

    def digest(self):
        return "sha256:0"

    def open(self):
        return GuestSession(_Idle())


def plan_of(suite, *, known=(), share=(1, 1), chosen=None, settings=None, **selection):
    run = Run(
        suite=SuiteInfo(__version__, "sha256:1", len(suite)),
        target=TargetInfo("scripted", "sha256:0", "guest"),
        seed=0,
        selection=replace(Selection(10, 10, shards=share[:1], shard_count=share[1]), **selection),
        command=("ghconform", "certify", "--exec", os.devnull),
        known_failures=known,
    )
    checks = shard(suite if chosen is None else chosen, *share)
    return Plan(replace(settings or Settings(), jobs=1), NoTarget(), suite, checks, run)


def report_of(*suite, **how):
    return run_plan(plan_of(list(suite), **how))


def statuses(report):
    return [result.status for result in report.results]
