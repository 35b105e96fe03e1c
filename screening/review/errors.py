"""Refusals whose message is written for the person who caused them."""


class Refused(Exception):
    """The request breaks a rule of the pathway. Nothing was changed."""


class Stale(Refused):
    """The case changed, or passed to someone else, after it was shown."""
