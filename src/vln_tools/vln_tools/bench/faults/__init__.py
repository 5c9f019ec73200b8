"""`vln bench faults`: hostile policies and injected faults, judged on the true motion."""
