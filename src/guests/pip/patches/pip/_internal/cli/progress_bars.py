class Progress(Progress):
    """Draws when there is news, and not from a thread, since threads cannot take turns everywhere."""

    def __init__(self, *columns, **options):
        super().__init__(*columns, auto_refresh=False, **options)
        self._limiter = RateLimiter(0.1)

    def update(self, *args, **options):
        super().update(*args, **options)
        if self.live.is_started and self._limiter.ready():
            self._limiter.reset()
            self.refresh()
