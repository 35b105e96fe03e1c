"""What follows from a grade: outcomes, referrals, and the obligations that track them."""
