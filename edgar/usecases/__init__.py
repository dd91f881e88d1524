"""One function for each thing a person does. Every front end calls these."""
