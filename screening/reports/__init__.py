"""Statistics: what the programme achieved, and how well the machine and the staff did."""
