"""GitHub's own descriptions of its REST and GraphQL APIs. data/README.md credits the index that ships."""

from pathlib import Path

DATA = Path(__file__).with_name("data")
