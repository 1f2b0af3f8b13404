"""From a configuration to a plan, through the workers and the store, to a summary."""
