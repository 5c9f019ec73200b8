"""The network. Equation numbers are the paper's."""
