def interactive_console(*args, **options):
    """The new prompt needs escapes that the sandbox's terminal shows as text, so the plain one is used."""
    sys._baserepl()
