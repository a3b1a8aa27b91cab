"""Every requirement of a guest can fail: a guest with that very flaw shows it."""

import pytest

from conformance.contract.requirements import REQUIREMENTS
from conformance.contract.requirements import guest as req
from tests.mutants.flawed import FLAWS
from tests.mutants.suite import checks, findings_of


def flaws_of(level):
    return [
        pytest.param(requirement, guest, id=f"{requirement}-{name}")
        for requirement, named in FLAWS.items()
        for name, guest in named.items()
        if REQUIREMENTS[requirement].level == level
    ]


def checks_of_its_tools(guest):
    return [check for check in checks() if not guest.tools or check.tool in guest.tools]


def test_every_requirement_has_a_flawed_guest():
    declared = {value for name, value in vars(req).items() if name.isupper()}
    # The guests for RUN-02 are in remembering.py, since it takes the engine to name that requirement.
    # Those for RUN-03 are in tests/adapters/connecting_guest.py.
    elsewhere = {req.STATELESS, req.NO_CONNECTION}
    assert {requirement for requirement, named in FLAWS.items() if named} == declared - elsewhere


@pytest.mark.parametrize(("requirement", "guest"), flaws_of("MUST"))
def test_a_flawed_guest_fails_on_its_requirement(requirement, guest):
    about_it = (check for check in checks_of_its_tools(guest) if requirement in check.requirements)
    assert any(finding.requirement == requirement for _, finding in findings_of(guest, about_it))


@pytest.mark.parametrize(("requirement", "guest"), flaws_of("SHOULD"))
def test_a_guest_that_departs_from_a_should_only_gets_that_warning(requirement, guest):
    found = {finding.requirement for _, finding in findings_of(guest, checks_of_its_tools(guest))}
    assert found == {requirement}
