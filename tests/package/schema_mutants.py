"""Every schema that differs from a given one in a single constraint."""

_ANNOTATIONS = {"$schema", "title", "description", "default", "format"}


def mutants(schema, where="#"):
    """Pairs of what was changed and the changed schema."""
    for key, value in schema.items():
        if key in _ANNOTATIONS:
            continue
        if key == "type" and ("enum" in schema or "not" in schema):
            continue  # the other keyword rejects every other type already
        place = f"{where}/{key}"
        yield f"{place} dropped", {name: held for name, held in schema.items() if name != key}
        yield from ((change, schema | {key: changed}) for change, changed in _changes(key, value, place))


def _changes(key, value, place):
    if key.startswith(("min", "max")):
        yield from ((f"{place} {step:+}", value + step) for step in (-1, 1))
    elif key in ("enum", "required", "anyOf", "oneOf"):
        for index in range(len(value)):
            yield f"{place}/{index} dropped", value[:index] + value[index + 1 :]
    elif key == "properties":
        for name, field in value.items():
            yield from (
                (change, value | {name: changed}) for change, changed in mutants(field, f"{place}/{name}")
            )
    elif key == "items":
        yield from mutants(value, place)
