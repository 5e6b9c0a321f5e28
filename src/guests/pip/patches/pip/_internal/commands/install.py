def decide_user_install(*args, **options):
    """There is one user, who may write to /usr/local, so --user makes no difference."""
    return False
