"""What people do to an atlas by hand: review, collections and removal."""
