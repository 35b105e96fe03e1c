"""What follows from a result: referrals, recall, letters and the failsafe lists."""
