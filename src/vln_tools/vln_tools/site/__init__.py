"""The workflow for a site of one's own: import it, make episodes there, and adapt a policy."""
