def open(url, new=0, autoraise=True):
    """There is no browser to open, and this is how the module says so."""
    return False
