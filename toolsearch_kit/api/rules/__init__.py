"""The rules that a request can break. Their messages and fixes are in `data/rules.toml`.

Read `fields.py` first: a rule reads a `Place` in the `Request`, and reports `place.breaks("its-name")`.
`expected.py` checks a place's type and fields. The rules for each part of a request have a file of their own,
and `api/check.py` runs them all.
"""
