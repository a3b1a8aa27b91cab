"""The reference, with a wrong method in get_issue and a short timeout in get_repo."""

from reference_impl.guest import Guest


class Flawed(Guest):
    def execute(self, params, context, http):
        changes = {"get_issue": {"method": "PUT"}, "get_repo": {"timeout_ms": 5}}
        change = next((each for tool, each in changes.items() if f'.{tool}"' in (context or "")), {})
        return super().execute(params, context, lambda request: http(request | change))
