"""The store of facts, and the rules that guard it."""
