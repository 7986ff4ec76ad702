"""From a rule to a call of the package, in a process of its own."""
