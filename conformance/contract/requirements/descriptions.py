"""What a user's contract file must itself meet."""

from conformance.core.requirements import Section

_section = Section("guest", "host", "package")

# fmt: off
FITS_GITHUB = _section.must("SPEC-01", "A tool that a contract file adds or changes fits GitHub's descriptions, but for the differences that the file states.")
# fmt: on
