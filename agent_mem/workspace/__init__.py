"""What every operation is given: the store on one branch, and the ways to read and change it."""
