def get_errno(_plain=get_errno):
    """Gives Linux's number, as the errno module has it."""
    number = _plain()
    return __import__("_sandbox").LINUX_ERRORS.get(number, number)
