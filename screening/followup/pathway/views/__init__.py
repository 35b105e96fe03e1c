"""The pages for referrals and slit-lamp examinations."""
