"""What a person does with memory. Import from the modules: a hook cannot afford them all."""
