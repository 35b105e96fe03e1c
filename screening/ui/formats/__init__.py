"""Where a language's dates and times differ from Django's own."""
