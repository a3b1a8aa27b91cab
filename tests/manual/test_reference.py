from docs import make_reference


def test_the_reference_is_current():
    stale = [path.name for path, text in make_reference.pages().items() if path.read_text("utf-8") != text]
    assert not stale, "The code has changed. Run `python docs/make_reference.py`, and commit docs/reference."
