"""Jobs and their results, as the routes ask for them."""
