"""The servers that answer an implementation's requests over real connections."""
