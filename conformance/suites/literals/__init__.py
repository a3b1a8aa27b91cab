"""Calls made of an implementation's own constants, and steered by what it does with them.

`search` holds the loop. It takes edits from `aims`, which reads the target's feedback, and from `dictionary`,
which reads its files. `secrets` stands between both of those and a call.
"""
