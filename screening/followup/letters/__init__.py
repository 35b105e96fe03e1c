"""Letters: when each is written, its words, and sending it by post or email."""
