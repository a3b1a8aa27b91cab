"""`python -m reference_impl` is `ghtools`."""

from reference_impl.cli import main

raise SystemExit(main())
