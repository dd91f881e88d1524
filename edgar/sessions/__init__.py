"""Which sessions exist, how they are related, and what edgar stores about them."""
