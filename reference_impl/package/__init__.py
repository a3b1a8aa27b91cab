"""The files that ship with the extension: manifest, schemas and prompts (contract section 8)."""
